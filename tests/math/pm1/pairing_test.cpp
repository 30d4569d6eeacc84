#include "math/pm1/pairing.h"

#include <gtest/gtest.h>

#include "math/pm1/coverage.h"
#include "math/pm1/wheel.h"
#include "math/primes.h"

namespace nightjar {
namespace {

// Carries out the first `count` products, as a job would, on a table of the numbers tested.
void carryOut(const PairedPlan& plan, const PairedShape& shape, std::size_t count, OddSet& owed,
              std::vector<bool>& tested) {
  for (std::size_t i = 0; i < count; ++i) {
    const PairedProduct& product = plan.products[i];
    const u64 centre = (plan.firstBlock + product.block) * shape.d;
    const u64 offset = plan.offsets.at(std::size_t{product.round} * shape.buffers + product.buffer);
    for (const u64 number : {centre - offset, centre + offset}) {
      owed.erase(number);
      if (number < tested.size()) tested[number] = true;
    }
  }
}

u64 primesWithNoMultipleIn(const std::vector<bool>& tested, u64 from, u64 to) {
  u64 missed = 0;
  forEachPrime(from, to, [&](u64 prime) {
    u64 multiple = prime;
    while (multiple <= to && !tested[multiple]) multiple += prime;
    if (multiple > to) ++missed;
  });
  return missed;
}

}  // namespace

TEST(Pairing, CoversEveryPrimeForAnyShapeAndAfterAChangeOfShape) {
  std::vector<PairedShape> shapes;
  for (const u32 d : {4U, 6U, 30U, 210U, 420U, 510U, 840U, 2310U, 4620U, 30030U}) {
    for (const u32 buffers : {1U, 2U, 7U, 24U, 97U, 981U, 2880U}) {
      const u32 offsets = std::max(halfTotient(d), buffers);
      shapes.push_back({d, offsets, buffers});
      if (buffers % 2 != 0) shapes.push_back({d, 2 * offsets + 1, buffers});
    }
  }
  std::size_t other = 0;
  for (const auto& [from, to] : {Range{19, 23}, Range{19, 15'100}, Range{1000, 50'021}, Range{45'000, 45'100}}) {
    for (const PairedShape& shape : shapes) {
      for (const std::size_t thirds : {1U, 2U, 3U}) {
        OddSet owed = OddSet::ofPrimes(from, to);
        std::vector<bool> tested(to + 1);
        const PairedPlan plan = planPairs(owed, shape);
        carryOut(plan, shape, plan.products.size() * thirds / 3, owed, tested);

        const PairedShape& next = shapes[(other += 37) % shapes.size()];
        owed = OddSet(from, to, owed.bits());
        const PairedPlan rest = planPairs(owed, next);
        ASSERT_TRUE(thirds < 3 || rest.products.empty());
        carryOut(rest, next, rest.products.size(), owed, tested);
        ASSERT_EQ(primesWithNoMultipleIn(tested, from, to), 0) << "D=" << shape.d << " then " << next.d << " to " << to;
      }
    }
  }
}

TEST(Pairing, TheClassicPlanCoversARealRangeWithAsFewProductsAsGpuowl) {
  const PairedShape shape{30030, 2880, 981};
  OddSet owed = OddSet::ofPrimes(2'400'000, 55'200'000);
  EXPECT_EQ(owed.size(), 3'117'147);
  const u64 counted = countPairs(owed, shape);
  const PairedPlan plan = planPairs(owed, shape);
  EXPECT_LE(counted, 2'625'000);
  EXPECT_EQ(plan.products.size(), counted);
  std::vector<bool> tested(55'200'001);
  carryOut(plan, shape, counted, owed, tested);
  EXPECT_EQ(primesWithNoMultipleIn(tested, 2'400'000, 55'200'000), 0);
}

TEST(Pairing, TheEstimateFollowsTheCount) {
  const OddSet primes = OddSet::ofPrimes(100'000, 4'000'000);
  for (const PairedShape& shape : {PairedShape{30030, 2880, 1}, {840, 300, 1}, {210, 400, 1}, {30, 20, 1}}) {
    const auto counted = static_cast<double>(countPairs(primes, shape));
    EXPECT_NEAR(estimatePairs(primes.from(), primes.to(), shape).products / counted, 1, 0.03) << shape.d;
  }
}

TEST(Coverage, LegsAreBoundedAndStepOverASweep) {
  constexpr u64 b2 = 5'000'000'000;
  Coverage coverage{.done = 1000};
  const Range sweep = coverage.nextSweep(b2, 2310);
  EXPECT_EQ(sweep.from, b2 / 13);
  coverage.markSwept({sweep.from, b2 - 10}, 2310);
  std::vector<u64> ends;
  while (coverage.done < b2) {
    ends.push_back(coverage.nextLeg(b2).to);
    coverage.markDone(ends.back());
  }
  EXPECT_EQ(ends, (std::vector<u64>{1000 + Coverage::legWidth, b2 / 13, b2}));
}

}  // namespace nightjar
