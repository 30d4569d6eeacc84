#include "algo/ecm/stage2.h"

#include <algorithm>

#include "math/pm1/wheel.h"
#include "math/primes.h"

namespace nightjar {

EcmStage2::EcmStage2(BatchEngine& engine, EcmBatch& batch, Bounds bounds, const EcmShape& shape, Legs& legs)
    : EcmStage(engine, shape.registers(), batch),
      bounds_(bounds),
      shape_(shape),
      legs_(legs),
      offsets_(wheelOffsets(shape.d, shape.babies)),
      firstSteps_(batch.steps),
      stepsPerProduct_(static_cast<double>(nominalStage2Products(bounds)) / shape.products),
      q_(loadPoint()),
      denominator_(recorder_.one()),
      product_(recorder_.load(batch.residues())),
      otherProduct_(denominator_) {
  const u64 wheelEnd = std::min<u64>(bounds.b2, largestWheelPrime);
  forEachPrime(bounds.b1, wheelEnd, [&](u64 prime) { q_ = curves_.timesPrime(std::move(q_), prime); });
  recorder_.multiply(product_, *q_.z);
  if (!batch.coverage.inLeg()) batch.coverage.markDone(wheelEnd);
  if (!isOver()) leg_ = legs.after(batch.coverage);

  walk_ = {.here = q_, .stride = curves_.twice(q_), .index = 1};
  walk_.next = curves_.sum(q_, walk_.stride, q_);
}

bool EcmStage2::step() {
  if (babies_.size() < offsets_.size()) {
    stepToBabies();
  } else if (inLeg_) {
    stepInLeg(leg_.get().plan);
  } else if (!takeLeg()) {
    return false;
  }
  const auto steps = static_cast<u64>(stepsPerProduct_ * static_cast<double>(recorder_.products()));
  batch_.steps = std::min(firstSteps_ + steps, nominalProducts(bounds_) - 1);
  return true;
}

// The denominator holds the factors at which a baby or a giant is itself the point at infinity.
void EcmStage2::fetch() {
  Value all = recorder_.product(*product_, *otherProduct_);
  recorder_.multiply(all, *denominator_);
  batch_.product = recorder_.fetch(all);
}

void EcmStage2::moveOn() { walk_.here = std::exchange(walk_.next, curves_.sum(walk_.next, walk_.stride, walk_.here)); }

void EcmStage2::stepToBabies() {
  if (walk_.index == offsets_[babies_.size() + group_.size()]) group_.push_back(walk_.here);
  const bool last = walk_.index == offsets_.back();
  if (last || group_.size() == shape_.group) std::ranges::move(toCommonDenominator(), std::back_inserter(babies_));
  if (last) {
    walk_ = {};
    walk_.stride = curves_.neighbours(std::exchange(q_, {}), shape_.d).first;
  } else {
    moveOn();
    walk_.index += 2;
  }
}

bool EcmStage2::takeLeg() {
  if (leg_.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) return false;
  const auto& [coverage, plan] = leg_.get();
  batch_.coverage = coverage;
  if (coverage.owed.to() < bounds_.b2) legs_.after({.done = coverage.owed.to()});
  inLeg_ = true;

  // The pairs about 0 are babies, which the denominator tests.
  const auto first = std::ranges::find_if(
      plan.products, [&plan = plan](const PairedProduct& pair) { return plan.firstBlock + pair.block > 0; });
  gathered_ = tested_ = static_cast<std::size_t>(first - plan.products.begin());
  if (first == plan.products.end()) return true;
  walk_ = {.stride = walk_.stride, .index = plan.firstBlock + first->block};
  std::tie(walk_.here, walk_.next) = curves_.neighbours(walk_.stride, walk_.index);
  return true;
}

void EcmStage2::stepInLeg(const PairedPlan& plan) {
  if (tested_ == plan.products.size()) {
    inLeg_ = false;
    batch_.coverage.markDone(batch_.coverage.owed.to());
    if (!isOver()) leg_ = legs_.after(batch_.coverage);
  } else if (giants_.empty()) {
    gatherGiant(plan);
  } else {
    const u32 block = plan.products[tested_].block;
    for (; tested_ < gathered_ && plan.products[tested_].block == block; ++tested_) test(plan, plan.products[tested_]);
    giants_.pop_back();
  }
}

void EcmStage2::gatherGiant(const PairedPlan& plan) {
  const auto isHere = [&] {
    return gathered_ < plan.products.size() && plan.firstBlock + plan.products[gathered_].block == walk_.index;
  };
  if (isHere()) group_.push_back(walk_.here);
  while (isHere()) ++gathered_;
  moveOn();
  ++walk_.index;
  if (group_.size() < shape_.group && gathered_ < plan.products.size()) return;
  giants_ = toCommonDenominator();
  std::ranges::reverse(giants_);
}

void EcmStage2::test(const PairedPlan& plan, const PairedProduct& pair) {
  recorder_.multiply(product_, *giants_.back() - *babies_[pair.buffer]);
  std::swap(product_, otherProduct_);
  const u64 centre = (plan.firstBlock + pair.block) * shape_.d;
  batch_.coverage.owed.erase(centre - offsets_[pair.buffer]);  // may wrap, to far beyond the range
  batch_.coverage.owed.erase(centre + offsets_[pair.buffer]);
}

// Empties the group. Each X is multiplied by the old denominator and the Zs before it, and then by the Zs after it.
std::vector<Value> EcmStage2::toCommonDenominator() {
  std::vector<Value> scaled;
  for (Point& point : group_) {
    recorder_.multiply(scaled.emplace_back(std::move(point.x)), *denominator_);
    denominator_ = recorder_.product(*denominator_, *point.z);
  }
  Value after = std::move(group_.back().z);
  for (std::size_t i = group_.size() - 1; i-- > 0;) {
    recorder_.multiply(scaled[i], *after);
    after = recorder_.product(*after, *group_[i].z);
  }
  group_.clear();
  for (Value& baby : babies_) recorder_.multiply(baby, *after);
  return scaled;
}

}  // namespace nightjar
