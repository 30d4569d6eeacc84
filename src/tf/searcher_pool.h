// Picks the fastest kernel for each level, and keeps the kernels of one device from job to job.
//
// Factor hunters run lists of 100,000 lines that take a fraction of a second each. Those share the kernels that take
// the exponent as an argument, so a new line costs no compiling and no work on the host.
#pragma once

#include <map>

#include "base/run_alone.h"
#include "tf/searcher.h"

namespace nightjar {

class SearcherPool {
 public:
  explicit SearcherPool(RunAlone alone = [](const auto& timing) { timing(); }) : alone_(std::move(alone)) {}

  // For a level with that many steps to go. It may be another one later on, when the speed is known. It stays valid
  // until the next call. Every call must name the same device, which outlives the pool.
  Searcher& pick(Device& device, const Level& level, u64 stepsLeft);

  // About a tenth of a second's worth, if the pool knows; otherwise 1.
  u64 briefSteps(Device& device, const Level& level);

  // After a fault.
  void clear() { *this = SearcherPool(alone_); }

 private:
  Searcher& general(Device& device, const Level& level);

  RunAlone alone_;
  std::map<std::string, std::unique_ptr<Searcher>> general_;  // by the preludes of the kernels that were compared
  std::unique_ptr<Searcher> unrolled_;
  std::pair<u32, u32> unrolledFor_;  // exponent and bits
};

}  // namespace nightjar
