// The real kernels of a batch against GMP.
#include "ibdwt/batch/two_pass_batch.h"

#include <gtest/gtest.h>

#include "support/batch_check.h"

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

// Between them: every field, a program of two parts, two sets of twiddles, and both kinds of exchange.
INSTANTIATE_TEST_SUITE_P(TwoPassBatch, BatchPlan,
                         testing::Values("c2x3.1.4r0w-m1-r4.5.2r0w-t1k16", "m31m61-c2x4.1.2r0h-m1-r6.2.2r0h-t1k16",
                                         "m31qf32-c4x4.1.2r0w-m1-r4.2.2r0w-t1k16"));

}  // namespace
}  // namespace nightjar
