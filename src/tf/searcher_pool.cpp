#include "tf/searcher_pool.h"

#include <future>
#include <limits>

namespace nightjar {
namespace {

// Infinite for a kernel that fails its self-test.
double secondsPerStep(Searcher& searcher, const Level& level) {
  if (!searcher.findsPlantedFactors(level, 0)) return std::numeric_limits<double>::infinity();
  for (u64 steps = 1; !searcher.secondsFor(level, 0); steps *= 4) {
    for (u64 done = 0; done < steps; done += level.stepsPerClass()) searcher.search(level, level.stretch(0, steps));
    searcher.collect();
  }
  return *searcher.secondsFor(level, Level::stepLength);
}

// No driver says how fast its FP64 is, so both are timed, on a level that is long enough to fill any device.
std::unique_ptr<Searcher> fasterOf(std::unique_ptr<Searcher> a, std::unique_ptr<Searcher> b, const Level& level,
                                   const RunAlone& alone) {
  constexpr u32 longFromBits = 72;
  const Level sample(level.bits() < longFromBits ? 1'000'003 : level.exponent(), level.bits());
  auto compiled = std::async(std::launch::async, [&] { b->compile(sample); });
  a->compile(sample);
  compiled.get();
  bool bIsFaster = false;
  alone([&] { bIsFaster = secondsPerStep(*b, sample) < secondsPerStep(*a, sample); });
  return bIsFaster ? std::move(b) : std::move(a);
}

}  // namespace

Searcher& SearcherPool::pick(Device& device, const Level& level, u64 stepsLeft) {
  constexpr double secondsThatRepayACompile = 10;
  const std::pair wanted(level.exponent(), level.bits());
  if (wanted == unrolledFor_) return *unrolled_;

  Searcher& shared = general(device, level);
  const u64 candidatesLeft = stepsLeft * level.stretch(0, 1).count;
  if (shared.secondsFor(level, candidatesLeft).value_or(0) < secondsThatRepayACompile) return shared;
  TfMethod method = shared.method();
  method.unrolled = true;
  if (!unrolled_ || unrolled_->method().arithmetic != method.arithmetic) {
    unrolled_ = std::make_unique<Searcher>(device, method);
  }
  unrolledFor_ = {};
  unrolled_->compile(level);
  unrolledFor_ = wanted;
  return *unrolled_;
}

u64 SearcherPool::briefSteps(Device& device, const Level& level) {
  const std::optional<double> seconds = general(device, level).secondsFor(level, Level::stepLength);
  return seconds ? 1 + static_cast<u64>(0.1 / *seconds) : 1;
}

Searcher& SearcherPool::general(Device& device, const Level& level) {
  const TfMethod integer = TfMethod::on(device.capabilities(), Arithmetic::integer);
  const TfMethod mixed = TfMethod::on(device.capabilities(), Arithmetic::mixed);
  const bool both = device.capabilities().fp64 && mixed.isMixedAt(level);
  std::unique_ptr<Searcher>& kept = general_[integer.source(level).prelude + (both ? mixed.source(level).prelude : "")];
  if (kept) return *kept;
  auto made = std::make_unique<Searcher>(device, integer);
  kept = both ? fasterOf(std::move(made), std::make_unique<Searcher>(device, mixed), level, alone_) : std::move(made);
  return *kept;
}

}  // namespace nightjar
