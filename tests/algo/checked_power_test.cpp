#include "algo/checked_power.h"

#include <gtest/gtest.h>

#include "algo/prp.h"
#include "support/faulty_engine.h"
#include "support/reference.h"

namespace nightjar {
namespace {

constexpr u32 powerExponent = 523;

mpz_class expectedAfter(const Power& power, u64 steps) {
  return powerMod(power.start, mpz_class(1) << static_cast<u32>(steps), powerExponent) *
         powerMod(3, power.bits >> static_cast<u32>(power.steps - steps), powerExponent) % mersenne(powerExponent);
}

std::vector<Power> samplePowers() {
  gmp_randclass random(gmp_randinit_default);
  return {{.start = 3, .steps = 95, .block = 10},
          {.start = random.get_z_bits(500), .steps = 100, .block = 10},
          {.start = 1, .steps = 97, .bits = random.get_z_bits(97), .block = 10},
          {.start = 1, .steps = 97, .bits = (mpz_class(1) << 97) - 1, .block = 11},
          {.start = 5, .steps = 7, .bits = 77, .block = 40}};
}

}  // namespace

TEST(CheckedPower, EveryPositionIsCheckedAndResumesOnAFreshEngine) {
  for (const Power& power : samplePowers()) {
    std::optional<Snapshot> state;
    for (u64 done = 1; done <= power.steps; ++done) {
      GmpEngine engine(powerExponent, CheckedPower::needs(0));
      CheckedPower job(engine, power, state ? &*state : nullptr);
      job.advance(1);
      Check check = job.check({});
      ASSERT_EQ(check.verdict, Verdict::verified) << done;
      ASSERT_EQ(check.state.value("residue"), expectedAfter(power, done));
      state = std::move(check.state);
    }
  }
}

TEST(CheckedPower, NoSingleFaultPassesWithAWrongState) {
  for (const Power& power : samplePowers()) {
    const auto attempt = [&](Faults& faults) {
      FaultyEngine engine(std::make_unique<GmpEngine>(powerExponent, CheckedPower::needs(0)), faults);
      CheckedPower job(engine, power, nullptr);
      job.advance(power.steps);
      return job.check({});
    };
    Faults none;
    const Check clean = attempt(none);
    ASSERT_EQ(clean.verdict, Verdict::verified);
    for (const auto& [fault, count] : {std::pair{&Faults::flipAtProduct, none.products},
                                       {&Faults::zeroAtProduct, none.products},
                                       {&Faults::deadFromProduct, none.products},
                                       {&Faults::flipAtRead, none.reads},
                                       {&Faults::zeroAtRead, none.reads},
                                       {&Faults::flipAtWrite, none.writes}}) {
      for (u64 at = 0; at < count; ++at) {
        Faults faults{.bit = static_cast<u32>(37 * at + 5)};
        faults.*fault = at;
        const Check check = attempt(faults);
        ASSERT_TRUE(check.verdict == Verdict::corrupt || check.state.values == clean.state.values) << at;
      }
    }
  }
}

TEST(CheckedPower, AHurriedCheckLeavesAStateThatALaterOneVerifies) {
  const Power power = samplePowers()[2];
  GmpEngine engine(powerExponent, CheckedPower::needs(0));
  CheckedPower first(engine, power, nullptr);
  first.advance(33);
  const Check hurried = first.check([] { return true; });
  EXPECT_EQ(hurried.verdict, Verdict::unverified);

  CheckedPower second(engine, power, &hurried.state);
  second.advance(1000);
  const Check last = second.check({});
  EXPECT_EQ(last.verdict, Verdict::verified);
  EXPECT_EQ(last.state.value("residue"), expectedAfter(power, power.steps));
}

TEST(Prp, HandsOverEachPointOnceAndEndsInTheFermatResidue) {
  for (const u32 exponent : {3U, 5U, 11U, 127U, 523U}) {
    GmpEngine engine(exponent, Prp::needs(0));
    std::vector<u64> seen;
    const std::vector<u64> points{1, 2, exponent};
    const auto keep = [&](u64 k, const mpz_class& residue) {
      seen.push_back(k);
      EXPECT_EQ(residue, prpTerm(exponent, k));
    };
    Prp job(engine, 10, {points, keep}, nullptr);
    while (job.progress().done < exponent) job.advance(2);
    const Check last = job.check({});
    EXPECT_EQ(last.verdict, Verdict::verified);
    EXPECT_EQ(seen, points);
    EXPECT_EQ(fermatResidue(last.state.value("residue"), exponent), powerMod(3, mersenne(exponent) - 1, exponent));
  }
}

}  // namespace nightjar
