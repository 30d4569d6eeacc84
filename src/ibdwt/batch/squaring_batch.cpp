#include "ibdwt/batch/squaring_batch.h"

#include <utility>

namespace nightjar {

SquaringBatch::SquaringBatch(Device& device, const TransformKernels& kernels, u32 slots)
    : device_(device),
      plan_(kernels.plan),
      weights_(slots),
      health_(slots),
      positionTable_(slots * positionBytes(plan_)),
      stepTable_(std::size_t{slots} * paddedStepsBytes(plan_)),
      arrays_(device.allocate(slots * plan_.arrayBytes())),
      positions_(device.allocate(positionTable_.size())),
      steps_(device.allocate(stepTable_.size())),
      copy_(device.compile(wordSource(plan_.type()))->kernel("copySlices", plainGroupSize, 0)),
      columns_(device, kernels, *arrays_, {.fused = slots, .words = 0, .exponents = slots}),
      rows_(device, kernels, *arrays_) {}

void SquaringBatch::assign(u32 slot, u32 exponent) {
  const auto place = [&](const std::vector<std::byte>& own, std::vector<std::byte>& table, Memory& memory) {
    std::ranges::copy(own, &table[table.size() / weights_.size() * slot]);
    device_.write(memory, table);
  };
  const Weights& weights = weights_.at(slot).emplace(plan_, exponent);
  place(weights.positions(), positionTable_, *positions_);
  place(weights.steps(1), stepTable_, *steps_);
  health(slot);  // what is left there is the last exponent's
}

void SquaringBatch::enter(u32 slot, const Memory& product) { copy(*arrays_, slot, product, 0); }
void SquaringBatch::leave(u32 slot, Memory& product) { copy(product, 0, *arrays_, slot); }

void SquaringBatch::square(std::span<const Step> steps) {
  BatchProducts products;
  std::array<Weights::CarryAffine, Batch::mostEntries> affines{};
  for (const auto& [slot, carry] : steps) {
    affines.at(products.batch.entries) = weights_.at(slot).value().locate(carry);
    products.add(slot, {.first = slot}, {});
  }
  columns_.carry({*positions_, Argument(*steps_)}, Argument(affines), products.batch);
  rows_.square(products);
}

Health SquaringBatch::health(u32 slot) {
  const std::vector<Health> latest = columns_.health();
  std::ranges::transform(health_, latest, health_.begin(), &Health::worst);
  return std::exchange(health_.at(slot), {});
}

void SquaringBatch::copy(Memory& to, u32 toArray, const Memory& from, u32 fromArray) {
  const u64 slices = plan_.arrayBytes() / sliceBytes;
  device_.launch(*copy_, plainGroups(slices), to, toArray * slices, from, fromArray * slices, static_cast<u32>(slices));
}

}  // namespace nightjar
