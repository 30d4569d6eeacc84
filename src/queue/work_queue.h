// The work and results files of one folder, shared with AutoPrimeNet, the user's editor and other instances.
// A finished job is first stored in the queue's own folder. From there its results are appended and its line is
// removed exactly once, whatever crashes, locks or full disks come between. For use by one thread at a time.
//
//   for (;;) {
//     if (auto task = queue.take()) queue.finish(*task, run(*task));
//     else if (!queue.wait()) break;
//   }
//   queue.close();
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "gimps/result.h"
#include "gimps/task.h"
#include "queue/outcome.h"

namespace nightjar {

struct QueueSettings {
  fs::path folder = ".";
  fs::path pool;     // empty for none
  fs::path results;  // empty for the usual name
  std::string user, computer;
  bool wait = false;  // idle on an empty queue
  bool smallestFirst = false;
  std::optional<Task> only;  // a job from the command line, which runs instead of the work file
};

class WorkQueue {
 public:
  // Locks the folder against a second instance (Status::busy) and checks that everything can be written (Status::disk).
  // What a crash left half done is completed before the first task is given out.
  explicit WorkQueue(const QueueSettings& settings);
  ~WorkQueue();

  fs::path logFile() const;
  fs::path proofFolder() const;  // may not exist yet
  fs::path certStartFile(u32 exponent) const;

  // The next line that can run, or nothing. Never waits. Until a task is finished or passed over, every line of its
  // exponent is skipped. So is a CERT whose start file is missing.
  std::optional<Task> take();

  // Leaves the line in the file, logs why, and does not offer it again unless it is edited.
  void passOver(const Task& task, std::string_view why);

  // `task` is as take() gave it. Never throws for a lock or a disk: what cannot be written yet is kept for poll().
  void finish(const Task& task, const Outcome& outcome);

  // Retries kept results and merges worktodo.add. Cheap; call it every few seconds while a job runs.
  void poll();

  // For when take() gave nothing and no task is out. Sleeps up to a second and returns true if work may yet come: with
  // `wait` or behind a lock, or if a result is stored nowhere yet. Returns false once a stop is requested.
  bool wait();

  // A last try. Throws an Error if a result could not be written, or if work was left because a file is unreadable.
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace nightjar
