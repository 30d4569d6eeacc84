#include "ibdwt/batch/two_pass_offers.h"

#include "ibdwt/batch/batch_planner.h"
#include "ibdwt/batch/two_pass_batch.h"

namespace nightjar {
namespace {

constexpr u64 launchWordsPerUnit = 32768;  // of one product

u64 mostLanes(const Device& device, const Plan& plan, u32 registers, TwoPassBatch::Way way) {
  u64 lanes = 0;
  for (u32 bit = 1U << 20; bit != 0; bit /= 2) {
    const BatchNeeds needs{.registers = registers, .lanes = static_cast<u32>(lanes + bit)};
    if (TwoPassBatch::bytes(plan, needs, way) <= device.availableBytes() &&
        TwoPassBatch::blockBytes(plan, needs) <= device.capabilities().maxAllocationBytes)
      lanes += bit;
  }
  return lanes;
}

}  // namespace

std::vector<BatchOffer> twoPassOffers(Device& device, const std::vector<Planner>& planners, Demand demand,
                                      const BatchNeeds& needs, bool mayFuse) {
  demand.headroomBits = TwoPassBatch::headroomBits;
  std::vector<BatchOffer> offers;
  for (const auto& [plan, seconds] : planBatches(planners, demand, Serving::lanes)) {
    const auto lanes = static_cast<u32>(ceilDiv(launchWordsPerUnit * planners.front().device().units, plan.words()));
    for (const bool fused : {true, false}) {
      if (fused && !mayFuse) continue;
      const TwoPassBatch::Way way{.fused = fused, .launchLanes = lanes};
      const auto create = [&device, plan = plan, demand, needs, way] {
        const TransformKernels kernels(device, plan, carryShape(plan, demand.exponent, demand.headroomBits).value(),
                                       true, Serving::lanes);
        return std::make_unique<TwoPassBatch>(device, kernels, demand.exponent, needs, way);
      };
      offers.push_back(
          {.name = fmt::format("a batch of {} with the {} carry", toText(plan), fused ? "fused" : "conforming"),
           .estimate = {.words = plan.words(),
                        .fillingLanes = lanes,
                        .mostLanes = mostLanes(device, plan, needs.registers, way),
                        .secondsPerProduct = seconds},
           .create = create});
    }
  }
  return offers;
}

}  // namespace nightjar
