#include "tf/level.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace nightjar {
namespace {

TEST(Level, HoldsEveryCandidateOfItsBitsOnce) {
  for (const u32 exponent : {1009U, 1019U, 100043U}) {
    std::multiset<u64> listed;
    for (u32 bits = 1; bits <= 28; ++bits) {
      const Level level(exponent, bits);
      for (u64 step = 0; step < level.steps(); ++step) {
        const Stretch stretch = level.stretch(step, 1);
        for (u64 i = 0; i < stretch.count; ++i) {
          const mpz_class q = level.candidate(stretch.first + i * level.modulus());
          ASSERT_EQ(mpz_sizeinbase(q.get_mpz_t(), 2), bits);
          listed.insert(low64(q));
        }
      }
    }
    std::multiset<u64> expected;
    for (u64 q = 2 * exponent + 1; q < 1 << 28; q += 2 * u64{exponent}) {
      if ((q % 8 == 1 || q % 8 == 7) && q % 3 != 0) expected.insert(q);
    }
    EXPECT_TRUE(listed == expected) << exponent;
  }
}

// The last two reach k near 2^64, and 2^95.
TEST(Level, StepsJoinUpFromOneEdgeToTheOther) {
  const std::vector<std::array<u32, 3>> cases = {
      {136279841, 60, 4}, {136279841, 69, 96}, {136279841, 77, 960}, {1031, 75, 960}, {4294967291, 95, 960}};
  for (const auto& [exponent, bits, classes] : cases) {
    const Level level(exponent, bits);
    ASSERT_EQ(level.classes(), classes);
    const mpz_class top = mpz_class(1) << bits;
    const mpz_class stride = mpz_class(exponent) * 2 * level.modulus();
    for (u64 step = 0; step < level.steps(); step += level.stepsPerClass()) {
      const Stretch whole = level.stretch(step, level.stepsPerClass());
      const mpz_class first = level.candidate(whole.first);
      const mpz_class last = first + stride * big(whole.count - 1);
      EXPECT_TRUE(first > top / 2 && first - stride < top / 2 && last < top && last + stride > top) << bits;
      const Stretch head = level.stretch(step, 3);
      const Stretch tail = level.stretch(step + 3, level.stepsPerClass() - 3);
      EXPECT_EQ(tail.first, head.first + head.count * level.modulus());
      EXPECT_EQ(head.count + tail.count, whole.count);
    }
  }
}

TEST(Level, EarnsThePublishedCredit) { EXPECT_NEAR(Level(136279841, 77).gigahertzDays(), 112.30, 0.01); }

}  // namespace
}  // namespace nightjar
