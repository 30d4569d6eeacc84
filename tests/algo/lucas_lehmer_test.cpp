#include "algo/lucas_lehmer.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "support/faulty_engine.h"
#include "support/reference.h"

namespace nightjar {
namespace {

Check llAfter(u32 exponent, u32 shift, u64 steps, Faults faults = {}, const Snapshot* from = nullptr) {
  FaultyEngine engine(std::make_unique<GmpEngine>(exponent, LucasLehmer::needs(exponent)), faults);
  LucasLehmer test(engine, shift, from);
  test.advance(steps);
  return test.check({});
}

bool isAccepted(const Check& check) { return check.verdict != Verdict::corrupt && check.audit(check.state); }

TEST(LucasLehmer, FindsExactlyTheKnownPrimes) {
  const std::set<u32> known{3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127, 521, 607};
  for (u32 exponent = 3; exponent < 700; ++exponent) {
    if (!isPrime(exponent)) continue;
    const Check check = llAfter(exponent, exponent / 2, exponent);
    EXPECT_TRUE(isAccepted(check)) << exponent;
    EXPECT_EQ(check.state.value("residue") == 0, known.contains(exponent)) << exponent;
  }
}

TEST(LucasLehmer, EveryShiftAndEveryResumePointGiveTheSameTerms) {
  for (u32 shift = 0; shift < 101; ++shift) {
    const u64 stop = 1 + shift % 99;
    const Check first = llAfter(101, shift, stop);
    ASSERT_EQ(first.state.value("residue"), llTerm(101, stop));
    ASSERT_TRUE(isAccepted(first));
    const Check last = llAfter(101, 7, 101, {}, &first.state);
    ASSERT_EQ(last.state.value("residue"), llTerm(101, 99));
    ASSERT_EQ(last.state.counter("shift"), shift);
    ASSERT_TRUE(isAccepted(last));
  }
}

TEST(LucasLehmer, TheDeviceHoldsTheShiftedTerm) {
  GmpEngine engine(101, LucasLehmer::needs(101));
  LucasLehmer test(engine, 5, nullptr);
  test.advance(10);
  EXPECT_EQ(engine.read(Reg{}), (llTerm(101, 10) << (5 * 1024 % 101)) % mersenne(101));
  EXPECT_EQ(test.peek(), res64(llTerm(101, 10)));
}

TEST(LucasLehmer, ZerosAreNeverBelieved) {
  for (u64 at = 0; at < 99; ++at) {
    EXPECT_FALSE(isAccepted(llAfter(101, 9, 101, {.zeroAtProduct = at}))) << at;
    EXPECT_FALSE(isAccepted(llAfter(101, 9, 101, {.deadFromProduct = at}))) << at;
    EXPECT_FALSE(isAccepted(llAfter(101, 9, at + 1, {.zeroAtProduct = at}))) << at;
  }
  for (const u64 read : {0U, 1U}) {
    EXPECT_FALSE(isAccepted(llAfter(101, 9, 101, {.zeroAtRead = read})));
    EXPECT_FALSE(isAccepted(llAfter(101, 9, 101, {.flipAtRead = read})));
  }
}

// docs/primality-tests.md quotes the count that this prints.
TEST(LucasLehmer, TheJacobiSymbolShowsHalfOfAllErrors) {
  constexpr u32 exponent = 1009;
  std::mt19937 random(1);
  u32 caught = 0;
  for (u32 trial = 0; trial < 1000; ++trial) {
    const Faults faults{.flipAtProduct = random() % (exponent - 2), .bit = static_cast<u32>(random())};
    if (!isAccepted(llAfter(exponent, trial, exponent, faults))) ++caught;
  }
  fmt::print("caught {} of 1000\n", caught);
  EXPECT_NEAR(caught, 500, 60);
}

}  // namespace
}  // namespace nightjar
