// The names of the shared files: gpuowl's, or PRPLL's numbered ones in a folder that has those.
#pragma once

#include <vector>

#include "base/files.h"

namespace nightjar {

struct WorkerFiles {
  fs::path work, results;
  std::vector<fs::path> additions;  // files that are merged into `work` when they appear
};

// All paths are absolute.
class WorkFolder {
 public:
  // `pool` and `results` may be empty, or relative to `home`. Throws unless all that is needed can be written.
  WorkFolder(const fs::path& home, const fs::path& pool, const fs::path& results);

  const fs::path& home() const { return home_; }
  bool numbered() const { return numbered_; }
  fs::path store() const { return home_ / ".nightjar"; }
  fs::path poolWork() const { return pool_.empty() ? pool_ : pool_ / "worktodo.txt"; }
  fs::path log() const { return home_ / (numbered_ ? "gpuowl-0.log" : "gpuowl.log"); }
  fs::path proofs() const { return (pool_.empty() ? home_ : pool_) / "proof"; }
  fs::path certStart(u32 exponent) const;

  // Never empty. The one that has gone longest without a result comes first, so PRPLL's workers take turns.
  std::vector<WorkerFiles> workers() const;

  // Also the pool's files, which name no results file.
  std::vector<WorkerFiles> workersAndPool() const;

 private:
  fs::path home_, pool_, results_;
  bool numbered_;
};

}  // namespace nightjar
