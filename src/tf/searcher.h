// Runs the trial-factoring kernels. Kernels and sieve are rebuilt only when a level needs other ones.
#pragma once

#include <optional>
#include <span>

#include "base/stopwatch.h"
#include "tf/method.h"

namespace nightjar {

class Searcher {
 public:
  Searcher(Device& device, const TfMethod& method);

  const TfMethod& method() const { return method_; }

  // Optional: the slow part of a first search. Several searchers of one device may do this at once.
  void compile(const Level& level);

  // Queues the search of stretches for the candidates whose TfMethod::power is `target`: its factors, by default.
  void search(const Level& level, std::span<const Stretch> stretches, const mpz_class& target = 1);
  void search(const Level& level, Stretch stretch, const mpz_class& target = 1) {
    search(level, {&stretch, 1}, target);
  }

  // Waits, and returns the k found since the last call, in rising order. Empty if there were too many to be true.
  std::optional<std::vector<u64>> collect();

  // No factor of the exponent need be known, so this plants some: it picks prime candidates at random, and the kernel
  // must find each, and nothing else, when the target is the power that GMP gives for it. Call it after collect().
  bool findsPlantedFactors(const Level& level, u64 seed);
  bool hasPassed() const { return passed_; }  // that test, the last time and with the present kernel

  // How long the present kernel would take over that many candidates, once it has run for long enough to tell.
  std::optional<double> secondsFor(const Level& level, u64 candidates) const;

 private:
  void prepare(const Level& level);
  u64 longestLaunch() const;
  u32 segmentWordsFor(u64 count, u64 members) const;
  void launch(const Level& level, std::span<const Stretch> bundle, u32 segmentWords, const mpz_class& target);

  Device& device_;
  TfMethod method_;
  std::unique_ptr<Memory> hits_;

  std::string prelude_;
  std::unique_ptr<Program> program_;  // until its kernels are made
  std::unique_ptr<Kernel> invert_, aim_, search_;
  bool passed_ = false;

  std::array<u32, 3> sieveKey_{};
  std::unique_ptr<Memory> divisors_, tables_;
  u32 frequentEnd_ = 0, rareStart_ = 0, end_ = 0, padded_ = 0;

  std::pair<u32, u32> preparedFor_;  // exponent and bits
  PowerChain chain_;

  // Work is counted in squarings of one candidate, sieved or not.
  struct Speed {
    double queuedWork = 0;
    Stopwatch sinceQueued;
    u32 samples = 0;
    double workPerSecond = 0;  // the best so far: every sample errs on the slow side
    bool trusted = false;
  } speed_;
};

}  // namespace nightjar
