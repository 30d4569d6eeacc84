// Trial factoring over a range of bit levels, as a Job. Its position counts the steps of all levels, lowest first.
#pragma once

#include <set>

#include "algo/job.h"
#include "tf/searcher_pool.h"
#include "tf/tf_stop.h"

namespace nightjar {

// The levels from 2^bitLow to 2^bitHigh.
class FactorRange {
 public:
  FactorRange(u32 exponent, u32 bitLow, u32 bitHigh);

  struct Place {
    const Level& level;
    u64 begin;  // its first step
    u64 end() const { return begin + level.steps(); }
  };

  u32 bitLow() const { return levels_.front().bits() - 1; }
  u64 steps() const { return begins_.back() + levels_.back().steps(); }
  Place at(u64 step) const;
  Place reached(u64 done) const { return at(std::max<u64>(done, 1) - 1); }  // by the last step done

 private:
  std::vector<Level> levels_;
  std::vector<u64> begins_;
};

struct TfGoal {
  FactorRange range;
  TfStop stop = TfStop::never;
  std::vector<mpz_class> knownFactors;

  // Only such a prime is reported, and ends the search.
  bool isNew(const mpz_class& prime) const;
};

class TrialFactoring final : public Job {
 public:
  using OnFactor = std::function<void(const mpz_class& prime)>;  // for each that is met, new or not

  TrialFactoring(Device& device, SearcherPool& searchers, TfGoal goal, const Snapshot* from, OnFactor onFactor = {});

  Progress progress() const override;
  void advance(u64 steps) override;
  Check check(const Hurry& hurry) override;

  // The verified new primes, in rising order.
  static std::vector<mpz_class> factors(const Snapshot& state, const TfGoal& goal);

 private:
  Searcher& searcherAt(const FactorRange::Place& place);
  bool searchLevel(const FactorRange::Place& place, u64 until);

  Device& device_;
  SearcherPool& searchers_;
  TfGoal goal_;
  OnFactor onFactor_;
  u64 done_ = 0;
  std::set<mpz_class> factors_;  // new or not, since the work line's known factors may change
  bool faulty_ = false;
};

}  // namespace nightjar
