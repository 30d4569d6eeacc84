// The workers of one card: which jobs it has room for, and what becomes of each when it ends.
//
// A job that runs as one of n takes up 1/n of the card and of its memory. With -workers n that is every job.
#pragma once

#include <list>
#include <map>
#include <set>
#include <thread>

#include "base/stopwatch.h"
#include "machine/worker.h"

namespace nightjar {

// What the crews of a machine tell each other and the work loop. For the loop's thread alone, but for `wake`.
struct Shift {
  std::function<void()> wake;  // the loop, as a job has ended
  Status status = Status::ok;  // of the last line that was passed over, or card that was dropped
  std::vector<Task> begun;     // lines that have been started and are not finished
  std::set<u32> suspects;      // exponents that were running on a card when it failed
  bool anyFinished = false;
  bool anyStopped = false;  // by a request, or by -iters
};

// For the work loop's thread.
class Crew {
 public:
  Crew(const Machine& machine, u32 position, WorkQueue& queue, const Stop& stop, Shift& shift);
  ~Crew();  // stops its jobs, and waits for them to save

  // Opens the card, or drops it.
  void open();

  // Starts one job, if there is one that is wanted and has room.
  bool startNext(const std::function<bool(const Task&)>& wants);

  // Hands the jobs that have ended back to the queue. Throws what no other card could help with.
  void collect();

  double load() const;  // 1 for a full card
  bool usesCard() const { return !running_.empty(); }
  bool idle() const { return running_.empty() && pending_.empty(); }
  const std::optional<Error>& failure() const { return failure_; }  // for which the card was dropped

  CardStatus status() const;

 private:
  struct Running {
    Task task;
    Worker* worker = nullptr;
    std::atomic<u32> oneOf = 1;  // rises once the job's thread has measured that sharing pays
    Stopwatch age;
    std::future<PendingOutcome> outcome;
    std::jthread thread;
  };
  struct Pending {
    Task task;
    Worker* worker;
    PendingOutcome outcome;
  };

  std::optional<u32> knownSharing(const Task& task) const;
  void start(const Task& task);
  PendingOutcome runJob(Running& job, u32 alikeWaiting);
  u32 measure(const Task& task, u32 alikeWaiting);

  void settle(const Task& task, bool shared, const std::function<void()>& action);
  void finish(const Pending& job);
  void handle(const Task& task, bool shared, const Error& error);
  void drop(const Error& error);

  const Machine& machine_;
  const CardSlot& card_;
  u32 position_;
  WorkQueue& queue_;
  Shift& shift_;
  Stop stop_;
  TimingGate gate_;
  std::vector<std::unique_ptr<Worker>> workers_;
  u64 memoryBytes_ = 0;

  mutable std::mutex measuredMutex_;
  std::map<int, u32> measured_;  // how many tests at once, by class of size
  std::set<u32> needWholeCard_;  // exponents that did not fit into their share

  std::optional<Error> failure_;
  u32 failedBuildsInARow_ = 0;
  u32 errors_ = 0;  // of the jobs that have ended
  std::optional<EndedJob> lastFactoring_;

  std::list<Pending> pending_;  // their last step runs on the CPU
  std::list<Running> running_;
};

}  // namespace nightjar
