// The real kernels of a batch against GMP.
#include "ibdwt/batch/two_pass_batch.h"

#include <gtest/gtest.h>

#include "ibdwt/batch/two_pass_offers.h"
#include "support/batch_check.h"
#include "support/devices/mock_driver.h"
#include "support/devices/real_cards.h"

namespace nightjar {
namespace {

class BatchPlan : public testing::TestWithParam<std::string> {};

// Five lanes go through a program as two, two and one.
TEST_P(BatchPlan, AgreesWithGmpAtTheHighestBitsPerWordWithEitherCarry) {
  const auto device = openDevice({});
  const Plan plan = planFromText(GetParam()).value();
  const double bits = maxBitsPerWord(plan.words(), plan.type()) - TwoPassBatch::headroomBits;
  const u32 exponent = static_cast<u32>(bits * plan.words() - 1) | 1;
  const TransformKernels kernels(*device, plan, carryShape(plan, exponent, TwoPassBatch::headroomBits).value(), true,
                                 Serving::lanes);
  for (const bool fused : {true, false}) {
    const BatchNeeds needs{.registers = 9, .lanes = 5};
    const TwoPassBatch::Way way{.fused = fused, .launchLanes = 2};
    const u64 before = device->availableBytes();
    TwoPassBatch engine(*device, kernels, exponent, needs, way);
    EXPECT_LE(before - device->availableBytes(), TwoPassBatch::bytes(plan, needs, way));
    expectSameAsGmp(engine, needs.registers);
  }
}

// The second has a program of two parts, and one with two sets of twiddles. scripts/slow-checks runs the other types.
INSTANTIATE_TEST_SUITE_P(TwoPassBatch, BatchPlan,
                         testing::Values("c2x3.1.4r0h-m1-r4.5.2r0w-t1k16", "m31qf32-c2x2.1.2r0w-m1-r3.2.2r0w-t1k16"));
INSTANTIATE_TEST_SUITE_P(DISABLED_TwoPassBatch, BatchPlan,
                         testing::Values("c4x8.4.2r0w-m1-r8.4.4r0h-t4k16", "m31m61-c2x4.1.2r0h-m1-r6.2.2r0h-t1k16",
                                         "m31f32-c4x4.1.2r0w-m1-r7.4.2r0w-t1k16",
                                         "qqf32-c1x5.1.4r0w-m1-r4.2.3r0w-t2k16",
                                         "m31qqf32-c2x4.1.2r0w-m1-r4.2.2r0w-t1k16"));

TEST(TwoPassOffers, EveryCardHasSomeUpToThirtyMillionThatFitItsMemory) {
  for (const char* name : {"H100", "RTX 4090", "RX 580", "Arc A770"}) {
    const DeviceProfile card = realCard(name);
    MockState mock{.capabilities = card};
    const auto device =
        manage(std::make_unique<MockDriver>(mock), {.maxBytes = 1024 * mebibyte}, std::chrono::minutes(1));
    const std::vector planners{Planner(card, card.fp64 ? NumberType::fp64 : NumberType::m31f32)};
    for (const u32 exponent : {60'013U, 1'000'081U, 30'000'001U}) {
      const std::vector<BatchOffer> offers = twoPassOffers(*device, planners, {exponent}, {.registers = 13}, true);
      ASSERT_EQ(offers.size(), 2) << name << " " << exponent;
      const BatchEstimate& estimate = offers.front().estimate;
      EXPECT_GE(estimate.mostLanes, 2);
      EXPECT_LE(estimate.mostLanes * 13 * 8 * estimate.words, device->availableBytes());
    }
  }
}

}  // namespace
}  // namespace nightjar
