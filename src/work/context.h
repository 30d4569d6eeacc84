// What every kind of work is given.
#pragma once

#include <functional>
#include <string>

#include "algo/checked_power.h"
#include "base/log.h"
#include "base/stop.h"
#include "queue/outcome.h"
#include "run/runner.h"
#include "store/pm1_files.h"
#include "tf/searcher_pool.h"
#include "work/options.h"
#include "work/pending_outcome.h"

namespace nightjar {

// Each worker has its own, with its own runner, engines and device; other workers run beside it in the same process.
// The process's working folder means nothing: paths start from options.dir.
struct Context {
  const Options& options;
  Log& log;
  const Stop& stop;
  Runner& runner;
  EngineSource& engines;
  Device* device = nullptr;  // null where a test has none
  fs::path proofFolder;
  std::function<fs::path(u32 exponent)> certStartFile;

  // The known factors that the task's line has by now, since the user may add some while a test runs.
  std::function<std::vector<mpz_class>(const Task&)> knownFactorsNow = &Task::knownFactors;

  // Trial factoring's kernels, kept from one job to the next. They must go before the device does.
  std::shared_ptr<SearcherPool> searchers = std::make_shared<SearcherPool>();

  // <dir>/<p>/, or <dir>/ll-<p>/ for OwlHeader::ll.
  fs::path folder(u32 exponent, OwlHeader header = OwlHeader::none) const;
  fs::path temporaryFolder(u32 exponent) const;  // <tmpDir>/<p>/, or <dir>/<p>/ without -tmpDir
  std::shared_ptr<CheckpointStore> checkpoints(u32 exponent, std::string extension,
                                               OwlHeader header = OwlHeader::none) const;

  Pm1Files pm1Files(u32 exponent) const { return {log, folder(exponent), exponent, options.checkpointsKept}; }

  // For Phase::engine.
  std::function<std::unique_ptr<Engine>(const Caution&)> engineFor(u32 exponent, Needs needs) const;

  // A chain of checked squarings that is checked every few minutes. `power` must outlive it.
  Phase powerPhase(u32 exponent, const Power& power, const Caution& caution = {}) const;
};

// For Outcome::leftovers.
std::vector<fs::path> joined(std::vector<fs::path> files, const std::vector<fs::path>& more);

}  // namespace nightjar
