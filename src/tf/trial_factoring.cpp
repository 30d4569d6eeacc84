#include "tf/trial_factoring.h"

#include <algorithm>

#include "math/mersenne.h"
#include "math/pm1/factors.h"

namespace nightjar {
namespace {

std::vector<mpz_class> storedFactors(const Snapshot& state) {
  std::vector<mpz_class> factors;
  for (u64 i = 0; i < state.counter("factors"); ++i) factors.push_back(state.value(fmt::format("factor{}", i)));
  return factors;
}

}  // namespace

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

// A product of smaller factors that escapes the sieve is found too, and its primes may lie below the range.
bool TfGoal::isNew(const mpz_class& prime) const {
  return prime >> range.bitLow() != 0 &&
         std::ranges::none_of(knownFactors, [&](const mpz_class& known) { return known % prime == 0; });
}

TrialFactoring::TrialFactoring(Device& device, SearcherPool& searchers, TfGoal goal, const Snapshot* from,
                               OnFactor onFactor)
    : device_(device), searchers_(searchers), goal_(std::move(goal)), onFactor_(std::move(onFactor)) {
  if (from == nullptr) return;
  done_ = from->position;
  for (const mpz_class& factor : storedFactors(*from)) factors_.insert(factor);
}

Progress TrialFactoring::progress() const {
  if (faulty_) return {done_, done_};  // which brings on the check
  const bool found = std::ranges::any_of(factors_, [&](const mpz_class& prime) { return goal_.isNew(prime); });
  if (!found || goal_.stop == TfStop::never) return {done_, goal_.range.steps()};
  return {done_, goal_.stop == TfStop::level ? goal_.range.reached(done_).end() : done_};
}

void TrialFactoring::advance(u64 steps) {
  const u64 until = done_ + std::min(steps, goal_.range.steps());
  while (done_ < std::min(until, progress().total)) {
    const FactorRange::Place place = goal_.range.at(done_);
    faulty_ = !searchLevel(place, std::min(until, place.end()));
  }
}

Searcher& TrialFactoring::searcherAt(const FactorRange::Place& place) {
  return searchers_.pick(device_, place.level, place.end() - done_);
}

// Returns false if the device failed its self-test, or reported something that is no factor.
bool TrialFactoring::searchLevel(const FactorRange::Place& place, u64 until) {
  const Level& level = place.level;
  Searcher& searcher = searcherAt(place);
  if (!searcher.hasPassed() && !searcher.findsPlantedFactors(level, done_)) return false;
  std::vector<Stretch> stretches;
  while (done_ < until) {
    const u64 step = done_ - place.begin;
    const u64 steps = std::min(until - done_, level.stepsPerClass() - step % level.stepsPerClass());
    stretches.push_back(level.stretch(step, steps));
    done_ += steps;
  }
  searcher.search(level, stretches);
  const std::optional<std::vector<u64>> found = searcher.collect();
  if (!found) return false;
  for (const u64 k : *found) {
    if (!dividesMersenne(level.candidate(k), level.exponent())) return false;
    for (const mpz_class& prime : newFactors(level.candidate(k), level.exponent(), {}, {})) {
      if (factors_.insert(prime).second && onFactor_) onFactor_(prime);
    }
  }
  return true;
}

Check TrialFactoring::check(const Hurry& /*hurry*/) {
  const FactorRange::Place place = goal_.range.reached(done_);
  if (faulty_ || !searcherAt(place).findsPlantedFactors(place.level, done_)) {
    searchers_.clear();
    return {};
  }
  Snapshot state{.position = done_, .counters = {{"factors", factors_.size()}}};
  for (const mpz_class& factor : factors_) state.values.emplace(fmt::format("factor{}", state.values.size()), factor);
  return {Verdict::verified, std::move(state)};
}

std::vector<mpz_class> TrialFactoring::factors(const Snapshot& state, const TfGoal& goal) {
  std::vector<mpz_class> factors = storedFactors(state);
  std::erase_if(factors, [&](const mpz_class& prime) { return !goal.isNew(prime); });
  return factors;
}

}  // namespace nightjar
