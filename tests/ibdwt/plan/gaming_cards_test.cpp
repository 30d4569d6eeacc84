// What the planner offers a card with slow FP64, by its maker's published figures.
#include <gtest/gtest.h>

#include <set>

#include "ibdwt/plan/capacity.h"
#include "ibdwt/plan/planner.h"
#include "support/devices/real_cards.h"

namespace nightjar {
namespace {

const std::span<const NumberType> withoutFp64 = std::span(numberTypes).subspan(1);

std::vector<Plan> twoPassPlans(const Planner& planner, u32 exponent) {
  std::vector<Plan> plans;
  for (const RankedPlan& ranked : planner.best({exponent}, 40)) {
    if (ranked.plan.middle == 1) plans.push_back(ranked.plan);
  }
  return plans;
}

TEST(GamingCards, EveryTypeHasTwoPassesIn99KibibytesAndAtTheWavefrontIn64) {
  for (const NumberType type : withoutFp64) {
    SCOPED_TRACE(traitsOf(type).prefix);
    const Planner rtx(realCard("RTX 4070"), type);
    for (u32 exponent = 200'000'000; exponent > 19'000'000; exponent -= exponent / 10)
      EXPECT_FALSE(twoPassPlans(rtx, exponent).empty()) << exponent;
    EXPECT_FALSE(twoPassPlans(Planner(realCard("RX 7900 XTX"), type), 140'000'000).empty());
  }
}

// A type with wider words needs fewer, so lengths are compared by the largest exponent that each can take.
TEST(GamingCards, TwoPassLengthsAreAtMostSevenPercentApart) {
  std::set<double> limits;
  for (const NumberType type : withoutFp64) {
    const Planner planner(realCard("RTX 4070"), type);
    for (u32 exponent = 65'000'000; exponent < 200'000'000;) {
      const u32 words = std::ranges::min(twoPassPlans(planner, exponent), {}, &Plan::words).words();
      exponent = static_cast<u32>(*limits.insert(maxBitsPerWord(words, type) * words).first) + 1;
    }
  }
  for (double last = 70e6; last < 200e6; last = *limits.upper_bound(last))
    EXPECT_LE(*limits.upper_bound(last), 1.07 * last);
}

// Each pass reads and writes whatever the cache cannot hold. The middle passes go plane by plane.
double leastTraffic(const Plan& plan, u64 cacheBytes) {
  const auto uncached = [&](u64 bytes) { return bytes - std::min(bytes, cacheBytes); };
  u64 bytes = 4 * uncached(plan.arrayBytes());
  for (const Field field : fieldsOf(plan.type()))
    bytes += plan.middle == 1 ? 0 : 4 * uncached(u64{traitsOf(field).bytes()} * plan.points());
  return static_cast<double>(bytes);
}

TEST(GamingCards, NoPlanIsPredictedToOutrunTheMemory) {
  for (const char* name : {"RTX 3060", "RTX 4070", "RTX 4090"}) {
    const DeviceProfile card = realCard(name);
    for (const NumberType type : numberTypes) {
      const Planner planner(card, type);
      for (const u32 exponent : {20'000'000U, 78'000'000U, 140'000'000U, 332'000'000U}) {
        for (const auto& [plan, seconds] : planner.best({exponent}, 100))
          EXPECT_GE(seconds, leastTraffic(plan, card.cacheBytes) / card.rates.memoryBytes) << name << toText(plan);
      }
    }
  }
}

TEST(GamingCards, PartOfTheArrayIsHeldInTheCacheWhereMemoryIsShort) {
  const auto keepOn = [](const char* name) {
    return Planner(realCard(name), NumberType::m31qf32).best({136'279'841}, 1).at(0).plan.keep;
  };
  EXPECT_LT(keepOn("RTX 4070"), 16);
  EXPECT_GT(keepOn("RTX 4070"), 0);
  EXPECT_EQ(keepOn("RTX 4090"), 16);  // all of it fits
}

}  // namespace
}  // namespace nightjar
