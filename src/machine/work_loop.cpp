// One thread deals out the lines and writes the results. The jobs run on threads of their own.
#include "machine/work_loop.h"

#include <algorithm>
#include <condition_variable>

#include "base/text.h"
#include "machine/crew.h"
#include "run/progress_log.h"
#include "status/status_board.h"
#include "work/hunt.h"

namespace nightjar {
namespace {

// It holds "job", or a number of seconds.
fs::path stopRequestFile(const fs::path& store) { return store / "stop"; }

class WorkLoop {
 public:
  WorkLoop(WorkQueue& queue, const Machine& machine)
      : queue_(queue), machine_(machine), stop_(&machine.stop), board_(queueSettings(machine.options)) {
    shift_.wake = [this] {
      const std::scoped_lock lock(mutex_);
      woken_ = true;
      wakeUp_.notify_one();
    };
    for (u32 position = 0; position < machine.cards.size(); ++position) {
      crews_.emplace_back(machine, position, queue, stop_, shift_);
    }
  }

  ~WorkLoop() { stop_.request(); }

  Status run() {
    removePath(stopRequestFile(queue_.store()));  // one that an earlier run did not live to read
    if (machine_.options.stopAfter) obey(*machine_.options.stopAfter, false);
    for (Crew& crew : crews_) crew.open();
    while (step()) {
      if (sinceTending_.seconds() >= 1) tend();
      showLiveLines();
      std::unique_lock lock(mutex_);
      wakeUp_.wait_for(lock, std::chrono::milliseconds(200), [&] { return woken_; });
      woken_ = false;
    }
    machine_.log.showLive("");
    const bool cutShort = stop_.requested() || shift_.anyStopped || takesNoNewLine() || allFailed();
    if (cutShort && !allFailed()) machine_.log("stopped; start again to go on from here");
    const bool nothingLeft = queue_.close(cutShort);
    board_.close(cardStatuses());
    if (allFailed()) throw Error(crews_.back().failure().value_or(Error(Status::failed, "no device is left")));
    return nothingLeft ? shift_.status : Status::disk;
  }

 private:
  // False once there is nothing left to wait for.
  bool step() {
    if (deadline_ && age_.seconds() >= *deadline_ && !stop_.requested()) {
      machine_.log("the time of -stopAfter is nearly up");
      stop_.request();
    }
    for (Crew& crew : crews_) crew.collect();
    if (stop_.requested() || shift_.anyStopped) return std::ranges::any_of(crews_, &Crew::usesCard);

    // Each card gets a job before any gets a second.
    const auto wants = [this](const Task& task) {
      return !takesNoNewLine() ||
             std::ranges::any_of(shift_.begun, [&](const Task& begun) { return sameWork(begun, task); });
    };
    std::vector<Crew*> hungry;
    for (Crew& crew : crews_) hungry.push_back(&crew);
    std::ranges::stable_sort(hungry, {}, &Crew::load);
    while (!hungry.empty()) std::erase_if(hungry, [&](Crew* crew) { return !crew->startNext(wants); });

    if (!std::ranges::all_of(crews_, &Crew::idle)) return true;
    return !allFailed() && !takesNoNewLine() && queue_.mayBringWork();
  }

  bool allFailed() const {
    return std::ranges::all_of(crews_, [](const Crew& crew) { return crew.failure().has_value(); });
  }

  // From the start, -stopAfter job means the lines that are taken until the first one ends.
  bool takesNoNewLine() const { return lastJobsNow_ || (lastJobsSoon_ && shift_.anyFinished); }

  // Saving takes seconds, so the stop begins early: by a minute, or by a tenth of a short time.
  void obey(const StopAfter& request, bool running) {
    if (request.seconds) {
      deadline_ = age_.seconds() + *request.seconds - std::min(60.0, *request.seconds / 10);
      machine_.log("will save and exit within {}", formatDuration(*request.seconds));
    } else {
      (running ? lastJobsNow_ : lastJobsSoon_) = true;
      machine_.log("will exit once the {} lines are done", running ? "present" : "first");
    }
  }

  void tend() {
    sinceTending_ = {};
    queue_.poll();
    machine_.log.setMainFile(queue_.logFile());
    if (!stop_.requested()) board_.update(cardStatuses());
    try {
      const fs::path file = stopRequestFile(queue_.store());
      const std::optional<std::string> request = readFileIfPresent(file, 100);
      if (!request) return;
      removePath(file);
      obey({parseNumber<double>(trim(*request))}, true);
    } catch (const Error&) {
      return;  // the next second brings another try
    }
  }

  std::vector<CardStatus> cardStatuses() const {
    std::vector<CardStatus> cards;
    for (const Crew& crew : crews_) cards.push_back(crew.status());
    return cards;
  }

  void showLiveLines() {
    if (sinceLive_.seconds() < 0.19) return;
    sinceLive_ = {};
    std::string lines;
    for (const CardStatus& card : cardStatuses()) {
      for (const JobStatus& job : card.jobs) {
        if (job.text.empty()) continue;
        lines += fmt::format("{}{}{}", lines.empty() ? "" : "\n",
                             crews_.size() > 1 ? fmt::format("[{}] ", card.device) : "", job.text);
      }
    }
    machine_.log.showLive(lines);
  }

  WorkQueue& queue_;
  const Machine& machine_;
  Stop stop_;
  StatusBoard board_;

  Stopwatch age_, sinceTending_, sinceLive_;
  std::optional<double> deadline_;  // an age
  bool lastJobsSoon_ = false, lastJobsNow_ = false;

  std::mutex mutex_;
  std::condition_variable wakeUp_;
  bool woken_ = false;
  Shift shift_;
  std::list<Crew> crews_;  // last, since their threads use all of the above
};

}  // namespace

QueueSettings queueSettings(const Options& options) {
  return {.files = {options.dir, options.pool, options.results, options.tmpDir, options.smallestFirst},
          .user = options.user,
          .computer = options.computer,
          .wait = options.wait,
          .keepFiles = options.keepFiles,
          .only = options.command == Options::Command::hunt ? firstTaskOfHunt(*options.task) : options.task};
}

Status workThrough(WorkQueue& queue, const Machine& machine) { return WorkLoop(queue, machine).run(); }

bool tellRunningInstance(const WorkFolder& folder, const StopAfter& request) {
  if (!folderIsInUse(folder)) return false;
  replaceFile(stopRequestFile(folder.store()), request.seconds ? fmt::format("{}\n", *request.seconds) : "job\n");
  return true;
}

}  // namespace nightjar
