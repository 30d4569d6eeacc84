#include "algo/ecm/legs.h"

#include "math/pm1/wheel.h"

namespace nightjar {

Legs::Legs(Bounds bounds, const PairedShape& shape)
    : bounds_(bounds), shape_(shape), start_(std::max<u64>(bounds.b1, largestWheelPrime)) {
  if (start_ < bounds.b2) first_ = plan({.done = start_});
}

std::shared_future<Leg> Legs::after(const Coverage& coverage) {
  if (coverage.done == start_ && !coverage.inLeg()) return first_;
  const u64 start = coverage.inLeg() ? 0 : coverage.done;  // no two batches need owe the same
  if (std::exchange(laterStart_, start) != start || start == 0) later_ = plan(coverage);
  return later_;
}

std::shared_future<Leg> Legs::plan(Coverage coverage) {
  return std::async(std::launch::async, [this, coverage = std::move(coverage)]() mutable {
    coverage.openLeg(bounds_.b2);
    PairedPlan pairs = planPairs(coverage.owed, shape_, abandoned_);
    return Leg{std::move(coverage), std::move(pairs)};
  });
}

}  // namespace nightjar
