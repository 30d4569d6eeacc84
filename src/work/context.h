// What every kind of work is given, and what it gives back.
#pragma once

#include <functional>
#include <future>
#include <string>

#include "base/log.h"
#include "base/stop.h"
#include "queue/outcome.h"
#include "run/runner.h"
#include "work/options.h"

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

  // <dir>/<p>/, or <dir>/ll-<p>/ for Layout::ll.
  fs::path folder(u32 exponent, Layout layout = Layout::plain) const;
  fs::path temporaryFolder(u32 exponent) const;  // <tmpDir>/<p>/, or <dir>/<p>/ without -tmpDir
  std::shared_ptr<CheckpointStore> checkpoints(u32 exponent, std::string extension,
                                               Layout layout = Layout::plain) const;

  // For Stage::engine.
  std::function<std::unique_ptr<Engine>(const Caution&)> engineFor(u32 exponent, Needs needs) const;
};

// Work that ends on the CPU returns a future that is not ready: the next task starts at once, and the line and the
// checkpoints stay until it is. Outcome::leftovers is ignored under -noclean, so a kind of work need not ask.
using PendingOutcome = std::future<Outcome>;
PendingOutcome readyOutcome(Outcome outcome);

}  // namespace nightjar
