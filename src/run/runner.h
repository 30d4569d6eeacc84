// Takes any Job to its end: slices, checks, log lines, checkpoints, going back after errors, and stopping on a signal.
//
// A kind of work is straight-line code that calls run() once for each of its phases (see work/dispatch.h).
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "algo/job.h"
#include "base/background.h"
#include "base/chore_thread.h"
#include "base/log.h"
#include "base/stop.h"
#include "engine/engine_source.h"
#include "store/checkpoint_store.h"
#include "store/disk_retry.h"

namespace nightjar {

// What a progress line is made from.
struct Pace {
  Progress progress;
  std::optional<u64> res64;
  double secondsPerStep = 0;
  bool checked = false;
};

struct Phase {
  u32 exponent = 0;

  // "LL" or "P1". PRP and CERT leave it empty, and their checked lines say "OK".
  std::string tag;

  // Replaces "<tag> <done> <percent> <res64> <n> us/it"; the exponent goes before it and the time left after it.
  std::function<std::string(const Pace&)> describe;

  std::shared_ptr<CheckpointStore> store;  // null for a phase that is not worth saving
  SharedSnapshot imported;                 // a verified state from elsewhere, which counts as one more checkpoint

  // Called again, after the old engine and job are gone, when trouble calls for more caution. Empty for no engine.
  std::function<std::unique_ptr<Engine>(const Caution&)> engine;

  // Called at the start and after each error. `from` is null for the very beginning, and does not outlive the call.
  std::function<std::unique_ptr<Job>(Engine* engine, const Snapshot* from)> job;

  // In place of those two, for a job that goes through several engines.
  std::function<std::unique_ptr<Job>(const Caution&, const Snapshot* from)> jobWithEngines;

  Caution caution;          // what an earlier phase on this exponent has learnt
  u64 firstCheck = 1000;    // steps; checks then thin out until they cost next to nothing. 0: only every few minutes.
  bool iterations = false;  // steps are iterations, so -iters and -log apply
  u64 auditEvery = 0;       // steps between the audits that are really run; 0 keeps them to a twentieth of a core

  // False if the last state is not worth a checkpoint, because it is quick to reach again and nothing builds on it.
  bool savesEnd = true;

  std::optional<double> firstCheckSeconds;  // the first check comes no later than this

  u64 firstSlice = 1;  // steps that are known to take well under a second

  // After each checkpoint, on the disk's thread. An Error is only logged.
  std::function<void(const Snapshot&)> afterSave;

  // Polled between slices; true ends the phase at once, as a phase-1 factor does to stage 2.
  std::function<bool()> cancelled;
};

// For Phase::describe: "<activity> <percent>", which AutoPrimeNet does not take for a test's progress.
std::function<std::string(const Pace&)> describeAs(std::string activity);

struct PhaseEnd {
  SharedSnapshot state;  // finished and verified; null if the phase was cancelled
  Caution caution;       // for any further engine on this exponent
};

struct RunnerOptions {
  u64 iters = 0;                              // stop after this many more iterations; 0 for no limit
  u64 logEvery = 0;                           // iterations between progress lines; 0 goes by time
  std::function<void()> betweenSlices;        // a few times a second, on the calling thread
  std::function<void(double seconds)> admit;  // once in a long phase, with the time it has left; throws to refuse it
  std::function<void(const Phase&, const Pace&, u32 errors)> onProgress;  // with each live line
  std::chrono::milliseconds diskPatience{3000};
};

class Runner {
 public:
  Runner(Log& log, const Stop& stop, Background& background, RunnerOptions options = {})
      : log_(log), stop_(stop), background_(background), options_(std::move(options)) {}

  // Resumes from the store; a phase that finished earlier returns at once, with no engine made. The engine is gone on
  // return. Throws Stopped, or an Error with Status::hardware once retries have not helped.
  PhaseEnd run(const Phase& phase);

  // For long work outside a phase.
  bool stopRequested() const { return stop_.requested(); }
  void throwIfStopped() const {
    if (stopRequested()) throw Stopped{};
  }
  Background& background() const { return background_; }
  template <class Future>
  void await(const Future& future) const {
    while (future.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) throwIfStopped();
  }

  // The thread that writes checkpoints. What a job posts here, such as a proof point, reaches the disk before any later
  // checkpoint does, and run() returns only after it; if it fails, no later checkpoint is written and run() throws.
  // Going back repeats the iterations and so rewrites such files: those up to a verified checkpoint can be trusted, and
  // no others.
  ChoreThread& disk() { return disk_; }
  DiskRetry diskRetry() const { return {log_, stop_, options_.diskPatience}; }

 private:
  class PhaseRun;

  Log& log_;
  const Stop& stop_;
  Background& background_;
  RunnerOptions options_;
  std::pair<u32, u32> loggedTransform_;  // exponent and words
  ChoreThread disk_;
};

}  // namespace nightjar
