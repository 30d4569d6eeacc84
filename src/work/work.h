// What every kind of work is given, and what it gives back. work.cpp sends each Task to its kind.
#pragma once

#include <future>
#include <string>

#include "queue/work_queue.h"
#include "run/runner.h"
#include "work/options.h"

namespace nightjar {

// Paths are relative to options.dir, which tests and self-tests point at a scratch folder.
struct Context {
  const Options& options;
  Runner& runner;
  EngineSource& engines;
  Device* device = nullptr;  // null where a test has none
  fs::path proofFolder;
  std::function<fs::path(u32 exponent)> certStartFile;

  // <dir>/<p>/, or <dir>/ll-<p>/ for Layout::ll.
  fs::path folder(u32 exponent, Layout layout = Layout::plain) const;
  fs::path temporaryFolder(u32 exponent) const;  // <tmpDir>/<p>/, or <dir>/<p>/ without -tmpDir
  std::shared_ptr<CheckpointStore> checkpoints(u32 exponent, std::string extension,
                                               Layout layout = Layout::plain) const;

  // For Stage::engine.
  std::function<std::unique_ptr<Engine>(const Caution&)> engineFor(u32 exponent, Needs needs) const;
};

// Work that ends on the CPU returns inBackground(...): the next task starts at once, and the line and the checkpoints
// stay until the future is ready. Outcome::leftovers is ignored under -noclean, so a kind of work need not ask.
using PendingOutcome = std::future<Outcome>;
PendingOutcome readyOutcome(Outcome outcome);

// Lets Stopped pass. An Error with Status::usage or Status::memory, thrown here or by the future, passes over this task
// alone; any other ends the program.
PendingOutcome runTask(const Context& context, const Task& task);

}  // namespace nightjar
