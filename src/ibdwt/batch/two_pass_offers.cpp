#include "ibdwt/batch/two_pass_offers.h"

#include "ibdwt/batch/batch_planner.h"
#include "ibdwt/batch/two_pass_batch.h"

namespace nightjar {
namespace {

// Words of one product, in all the lanes of a launch, for each compute unit.
constexpr u64 fillingWords = 24'000;  // keep it busy
constexpr u64 mostWords = 96'000;     // more gain nothing

struct LaunchLanes {
  u32 filling, most;
};

LaunchLanes launchLanes(const Plan& plan, const DeviceProfile& device) {
  const auto lanesFor = [&](u64 words) { return static_cast<u32>(ceilDiv(words * device.units, plan.words())); };
  const u32 cached = cachedLanes(plan, device);
  const u32 most = cached != 0 ? std::min(cached, lanesFor(mostWords)) : lanesFor(mostWords);
  return {std::min(lanesFor(fillingWords), most), most};
}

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
    const LaunchLanes lanes = launchLanes(plan, planners.front().device());
    for (const bool fused : {true, false}) {
      if (fused && !mayFuse) continue;
      const TwoPassBatch::Way way{.fused = fused, .launchLanes = lanes.most};
      const auto create = [&device, plan = plan, demand, needs, way] {
        const TransformKernels kernels(device, plan, carryShape(plan, demand.exponent, demand.headroomBits).value(),
                                       true, Serving::lanes);
        return std::make_unique<TwoPassBatch>(device, kernels, demand.exponent, needs, way);
      };
      offers.push_back(
          {.name = fmt::format("a batch of {} with the {} carry", toText(plan), fused ? "fused" : "conforming"),
           .estimate = {.words = plan.words(),
                        .fillingLanes = lanes.filling,
                        .mostLanes = mostLanes(device, plan, needs.registers, way),
                        .secondsPerProduct = seconds},
           .create = create});
    }
  }
  return offers;
}

}  // namespace nightjar
