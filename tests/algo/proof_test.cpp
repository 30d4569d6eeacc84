#include <gtest/gtest.h>

#include <random>
#include <set>

#include "algo/powers.h"
#include "algo/proof_builder.h"
#include "algo/proof_verifier.h"
#include "support/faulty_engine.h"
#include "support/reference.h"

namespace nightjar {
namespace {

using Room = ProofBuilder::Memory;

// x_p and the middles. The builder is made anew from its snapshot after every `slice` points.
std::vector<mpz_class> builtProof(u32 exponent, u32 power, Room memory, u64 slice) {
  const std::vector<u64> points = proofPoints(exponent, power);
  const auto source = [&](u64 index) { return prpTerm(exponent, points.at(index)); };
  std::vector<mpz_class> residues{prpTerm(exponent, exponent)};
  Snapshot state;
  while (state.position < points.size()) {
    GmpEngine engine(exponent, ProofBuilder::needs(memory, power));
    ProofBuilder builder(engine, memory, power, residues[0], source, &state);
    builder.advance(slice);
    state = builder.check({}).state;
  }
  for (const mpz_class& middle : ProofBuilder::middles(state)) residues.push_back(middle);
  return residues;
}

bool proofHolds(u32 exponent, const std::vector<mpz_class>& residues, Faults faults = {}) {
  FaultyEngine engine(std::make_unique<GmpEngine>(exponent, ProofVerifier::needs(exponent, 1)), faults);
  ProofVerifier verifier(engine, residues, nullptr);
  while (verifier.progress().done < verifier.progress().total) verifier.advance(50);
  const Check check = verifier.check({});
  return check.verdict == Verdict::verified && ProofVerifier::discrepancy(check.state) == 0;
}

TEST(ProofPlan, PointsAreSumsOfSpansRoundedUp) {
  EXPECT_EQ(proofPoints(9941, 3), (std::vector<u64>{4971, 2486, 7457, 1243, 3729, 6214, 8700}));
}

TEST(ProofPlan, BestPowerRisesByOneForFourTimesTheExponent) {
  const std::map<u32, u32> best{{127, 0},       {9941, 3},       {100003, 5},     {59999999, 9},
                                {60000011, 10}, {136279841, 10}, {240000011, 11}, {4294967291, 13}};
  for (const auto& [exponent, power] : best) EXPECT_EQ(bestProofPower(exponent), power) << exponent;
}

TEST(ProofPlan, PointsUpToTheHighestPowerAreDistinctAndInsideTheTest) {
  for (u32 exponent = 3; exponent < 1500; exponent += 2) {
    const std::vector<u64> points = proofPoints(exponent, highestProofPower(exponent));
    const std::set<u64> distinct(points.begin(), points.end());
    ASSERT_EQ(distinct.size(), points.size()) << exponent;
    ASSERT_LT(*distinct.rbegin(), exponent);
    ASSERT_LE(bestProofPower(exponent), highestProofPower(exponent));
  }
}

TEST(Powers, AgreesWithGmpWithAndWithoutTheWindow) {
  std::mt19937_64 random(1);
  std::vector<u64> powers{~u64{0}, u64{1} << 63U};
  for (u64 small = 0; small < 70; ++small) powers.insert(powers.end(), {small, random()});
  for (const u64 power : powers) {
    for (const auto cube : {std::optional<Spectrum>(), std::optional(Spectrum{1})}) {
      GmpEngine engine(127, {.spectra = 2});
      engine.write(Reg{}, 12345);
      raiseTo(engine, Reg{}, big(power), Spectrum{}, cube);
      ASSERT_EQ(engine.read(Reg{}), powerMod(12345, big(power), 127)) << power;
    }
  }
}

TEST(ProofBuilder, NeitherMemoryNorResumingChangesTheProof) {
  const std::vector<mpz_class> whole = builtProof(1009, 7, Room::roomy, 1000);
  ASSERT_EQ(whole.size(), 8);
  EXPECT_TRUE(proofHolds(1009, whole));
  EXPECT_EQ(builtProof(1009, 7, Room::lean, 1000), whole);
  EXPECT_EQ(builtProof(1009, 7, Room::lean, 3), whole);
  EXPECT_EQ(builtProof(1009, 7, Room::roomy, 1), whole);
}

TEST(ProofVerifier, AcceptsEveryPowerOfSmallExponents) {
  for (const u32 exponent : {3U, 5U, 11U, 31U, 67U, 127U, 257U}) {
    for (u32 power = 1; power <= highestProofPower(exponent); ++power) {
      EXPECT_TRUE(proofHolds(exponent, builtProof(exponent, power, Room::roomy, 5))) << exponent << ' ' << power;
    }
  }
}

TEST(ProofVerifier, RefusesAChangeInAnyBit) {
  const std::vector<mpz_class> sound = builtProof(131, 3, Room::roomy, 100);
  for (std::size_t residue = 0; residue < sound.size(); ++residue) {
    for (u32 bit = 0; bit < 131; ++bit) {
      std::vector<mpz_class> changed = sound;
      mpz_combit(changed[residue].get_mpz_t(), bit);
      ASSERT_FALSE(proofHolds(131, changed)) << residue << ' ' << bit;
    }
  }
}

TEST(ProofVerifier, ADeadCardProvesNothing) {
  EXPECT_FALSE(proofHolds(131, builtProof(131, 3, Room::roomy, 100), {.deadFromProduct = 5}));
}

}  // namespace
}  // namespace nightjar
