#include "tf/trial_factoring.h"

#include <algorithm>

#include "math/mersenne.h"
#include "math/pm1/factors.h"

namespace nightjar {

FactorRange::FactorRange(u32 exponent, u32 bitLow, u32 bitHigh) {
  for (u32 bits = bitLow + 1; bits <= bitHigh; ++bits) {
    begins_.push_back(levels_.empty() ? 0 : steps());
    levels_.emplace_back(exponent, bits);
  }
}

FactorRange::Place FactorRange::at(u64 step) const {
  const auto index = static_cast<std::size_t>(std::ranges::upper_bound(begins_, step) - begins_.begin()) - 1;
  return {levels_[index], begins_[index]};
}

TrialFactoring::TrialFactoring(Device& device, const TfMethod& method, FactorRange range, TfStop stop,
                               const Snapshot* from, OnFactor onFactor)
    : searcher_(device, method),
      range_(std::move(range)),
      stop_(stop),
      onFactor_(std::move(onFactor)),
      method_(method) {
  if (from == nullptr) return;
  done_ = from->position;
  for (const mpz_class& factor : factors(*from)) factors_.insert(factor);
}

Progress TrialFactoring::progress() const {
  if (faulty_) return {done_, done_};  // which brings on the check
  if (factors_.empty() || stop_ == TfStop::never) return {done_, range_.steps()};
  return {done_, stop_ == TfStop::level ? range_.reached(done_).end() : done_};
}

void TrialFactoring::advance(u64 steps) {
  const u64 goal = done_ + std::min(steps, range_.steps());
  while (done_ < std::min(goal, progress().total)) {
    const FactorRange::Place place = range_.at(done_);
    const bool tested = method_.source(place.level).prelude == testedKernel_;
    faulty_ = !(tested || passesSelfTest(place.level)) || !searchLevel(place, std::min(goal, place.end()));
  }
}

// Returns false if the device reported something that is no factor.
bool TrialFactoring::searchLevel(const FactorRange::Place& place, u64 until) {
  const Level& level = place.level;
  while (done_ < until) {
    const u64 step = done_ - place.begin;
    const u64 steps = std::min(until - done_, level.stepsPerClass() - step % level.stepsPerClass());
    searcher_.search(level, level.stretch(step, steps));
    done_ += steps;
  }
  const std::optional<std::vector<u64>> found = searcher_.collect();
  if (!found) return false;
  for (const u64 k : *found) {
    if (!dividesMersenne(level.candidate(k), level.exponent())) return false;
    for (const mpz_class& prime : newFactors(level.candidate(k), level.exponent(), {}, {})) {
      if (factors_.insert(prime).second && onFactor_) onFactor_(prime);
    }
  }
  return true;
}

bool TrialFactoring::passesSelfTest(const Level& level) {
  testedKernel_ = method_.source(level).prelude;
  return searcher_.findsPlantedFactors(level, done_);
}

Check TrialFactoring::check(const Hurry& /*hurry*/) {
  if (faulty_ || !passesSelfTest(range_.reached(done_).level)) return {};
  Snapshot state{.position = done_, .counters = {{"factors", factors_.size()}}};
  for (const mpz_class& factor : factors_) state.values.emplace(fmt::format("factor{}", state.values.size()), factor);
  return {Verdict::verified, std::move(state)};
}

std::vector<mpz_class> TrialFactoring::factors(const Snapshot& state) {
  std::vector<mpz_class> factors;
  for (u64 i = 0; i < state.counter("factors"); ++i) factors.push_back(state.value(fmt::format("factor{}", i)));
  return factors;
}

}  // namespace nightjar
