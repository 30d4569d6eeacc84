#include "ibdwt/chip/chip_planner.h"

#include <gtest/gtest.h>

#include "ibdwt/chip/seating.h"
#include "ibdwt/plan/capacity.h"
#include "support/devices/real_cards.h"

namespace nightjar {
namespace {

TEST(ChipPlanner, EveryCardHoldsTheSmallExponentsWithRoomForSums) {
  for (const char* name : {"GTX 1080", "H100", "RX 580", "RX 7900 XTX", "Arc A770"}) {
    const DeviceProfile card = realCard(name);
    const NumberType type = card.fp64 ? NumberType::fp64 : NumberType::qqf32;
    for (u32 exponent = 1000; exponent < 25'000; exponent = exponent * 3 / 2) {
      SCOPED_TRACE(testing::Message() << name << ", " << exponent);
      const auto choice = bestChipPlan({exponent}, type, card);
      ASSERT_TRUE(choice);
      const ChipPlan& plan = choice->plan;
      EXPECT_LE(exponent, plan.words() * (maxBitsPerWord(plan.words(), type) - 0.5));
      EXPECT_LE(plan.groupSize(), card.maxGroupSize);
      EXPECT_LE(plan.localMemory(seatButterflies(plan).points).bytes, card.localBytes);
    }
  }
}

TEST(ChipPlanner, LocalMemorySetsTheBorder) {
  EXPECT_TRUE(bestChipPlan({200'003}, NumberType::fp64, realCard("H100")));
  EXPECT_FALSE(bestChipPlan({200'003}, NumberType::fp64, realCard("GTX 1080")));
  EXPECT_FALSE(bestChipPlan({30'000'001}, NumberType::fp64, realCard("H100")));
}

TEST(ChipPlanner, TakesALongerTransformWhenAskedTo) {
  const DeviceProfile card = realCard("H100");
  const u32 usual = bestChipPlan({4073}, NumberType::fp64, card).value().plan.words();
  EXPECT_GT(bestChipPlan({.exponent = 4073, .minWords = usual + 1}, NumberType::fp64, card).value().plan.words(),
            usual);
}

TEST(ChipPlanner, TakesDoublesOnlyWhereTheyAreFast) {
  const auto doublesWin = [](const DeviceProfile& card) {
    const auto seconds = [&](NumberType type) { return bestChipPlan({4073}, type, card).value().secondsOfUnit(); };
    return seconds(NumberType::fp64) < seconds(NumberType::m31f32);
  };
  EXPECT_TRUE(doublesWin(realCard("H100")));
  EXPECT_FALSE(doublesWin(realCard("RTX 4070")));
}

TEST(Seating, HardlyAnyThreadsShareABank) {
  for (const ChipPlan& plan : {ChipPlan{{.sequences = 1, .outer = 8, .inner = 12}, 4},
                               ChipPlan{{.sequences = 1, .outer = 10, .mid = 16, .inner = 16}},
                               ChipPlan{{.sequences = 1, .outer = 5, .mid = 8, .secondMid = 8, .inner = 8}}}) {
    EXPECT_LE(seatButterflies(plan).conflicts, 1) << toText(plan);
  }
}

}  // namespace
}  // namespace nightjar
