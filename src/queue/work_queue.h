// The work and results files of one folder, shared with AutoPrimeNet, the user's editor and other instances.
// A finished job is first stored in the queue's own folder. From there its results are appended and its line is
// removed exactly once, whatever crashes, locks or full disks come between. Any thread may call it.
//
//   for (;;) {
//     if (auto task = queue.take()) queue.finish(*task, run(*task));
//     else if (!queue.mayBringWork() || !stop.sleep(200ms)) break;
//   }
//   queue.close();
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "queue/outcome.h"
#include "queue/taker.h"
#include "queue/work_folder.h"

namespace nightjar {

struct QueueSettings {
  FolderSettings files;
  std::string user, computer;
  bool wait = false;         // idle on an empty queue
  bool keepFiles = false;    // -noclean
  std::optional<Task> only;  // a job from the command line, which runs instead of the work file
};

class WorkQueue {
 public:
  // Locks the folder and its work files against a second instance (Status::busy) and checks that everything can be
  // written (Status::disk). What a crash left half done is completed before the first task is given out.
  WorkQueue(const QueueSettings& settings, Log& log);
  ~WorkQueue();

  fs::path store() const;  // the queue's own folder
  fs::path logFile() const;
  fs::path logFileOf(const Task& task) const;  // which is out
  fs::path proofFolder() const;                // may not exist yet
  fs::path certStartFile(u32 exponent) const;

  // The next line that can run, or nothing. Never waits. The task is then out, and every line of its exponent is
  // skipped, until it is given back in one of the four ways below. So is a CERT whose start file is missing.
  std::optional<Task> take(const Taker& taker = {});

  // How many more lines of that sort could start now, among the first `most` of each file.
  u32 countWaiting(const std::function<bool(const Task&)>& counts, u32 most);

  // Call this before a task starts. It clears away what an earlier, reported run of the same work has kept.
  void prepare(const Task& task);

  // Those of the task's line as it is by now.
  std::vector<mpz_class> knownFactorsNow(const Task& task);

  // `task` is as take() gave it. Never throws for a lock or a disk: what cannot be written yet is kept for poll().
  void finish(const Task& task, const Outcome& outcome, const std::string& device = "");

  // These leave the line in the file; see Holds.
  void passOver(const Task& task, std::string_view why, std::optional<u32> card = std::nullopt);
  void postpone(const Task& task, const Error& why);
  void release(const Task& task);

  // Retries kept results and merges worktodo.add. Cheap; call it every few seconds while a job runs.
  void poll();

  // For when take() gave nothing and no task is out. True with `wait`, behind a lock, for a postponed task, or if a
  // result is stored nowhere yet.
  bool mayBringWork();

  // A last try. Throws an Error if a result could not be written, or, unless the run was cut short, if work was left
  // because a file is unreadable. Returns false if postponed work was left in such a run.
  bool close(bool cutShort = false);

 private:
  class State;
  auto locked() const;

  std::unique_ptr<State> state_;
  mutable std::mutex mutex_;
};

// Whether an instance is running in that folder.
bool folderIsInUse(const WorkFolder& folder);

}  // namespace nightjar
