// Runs one job at a time on a card, each on a thread of its own.
#pragma once

#include <optional>

#include "machine/machine.h"
#include "machine/timing_gate.h"
#include "queue/work_queue.h"
#include "status/status_record.h"
#include "work/context.h"

namespace nightjar {

// What the workers of one card have in common.
struct WorkerSetting {
  const Machine& machine;
  const CardSlot& card;
  WorkQueue& queue;
  const Stop& stop;
  TimingGate& gate;
};

class Worker {
 public:
  explicit Worker(const WorkerSetting& setting) : setting_(setting), log_(setting), pass_(setting.gate) {}

  // Opened at the first call. Only the card's first session announces the device.
  Session& session(bool announce = false);
  bool isOpen() const { return open_ != nullptr; }
  void close() { open_.reset(); }

  // Before each job, and before its thread starts.
  void assign(const Task& task);

  // On the job's thread. It runs as `oneOf` so many, and `memoryBytes` is its share of the card's; 0 for all.
  PendingOutcome run(const Task& task, u32 oneOf, u64 memoryBytes);

  Log& log() { return log_; }

  // From any thread.
  JobStatus status() const;

 private:
  // Names the card, if there are several, and keeps the live line for the work loop to show.
  class JobLog : public Log {
   public:
    explicit JobLog(const WorkerSetting& setting);
    void write(std::string_view line) override;
    void showLive(std::string_view text) override;

    mutable std::mutex mutex;
    fs::path file;
    JobStatus status;
    std::atomic<bool> muted = false;

   private:
    LogFiles& out_;
    std::string prefix_;
  };

  struct Open {
    Open(Worker& worker, Session opened);

    Session session;
    Runner runner;
    Context context;
  };

  RunAlone alone();
  void pauseForTiming();
  void noteProgress(const Phase& phase, const Pace& pace, u32 errors);

  WorkerSetting setting_;
  JobLog log_;
  TimingGate::Pass pass_;
  std::unique_ptr<Open> open_;
};

}  // namespace nightjar
