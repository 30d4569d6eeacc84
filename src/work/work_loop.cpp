#include "work/work_loop.h"

#include <algorithm>
#include <list>

#include "base/log.h"
#include "base/posix.h"
#include "base/stopwatch.h"
#include "work/dispatch.h"
#include "work/hunt.h"

namespace nightjar {
namespace {

// Not the work line, which would show made-up values for the fields that were left out.
std::string taskInWords(const Context& context, const Task& task) {
  const std::string number = fmt::format("M{}{}", task.exponent, task.aid.empty() ? "" : ", assignment " + task.aid);
  if (task.isPm1() || task.needsPm1First()) return "P-1 of " + number;
  if (task.kind == Task::Kind::prp) return "a PRP test of " + number;
  if (task.kind == Task::Kind::ll) return "an LL test of " + number;
  if (task.kind == Task::Kind::cert) return "a CERT of " + number;
  if (context.options.command == Options::Command::hunt && depthIsOpen(task)) return "a hunt of " + number;
  return fmt::format("trial factoring from 2^{} to 2^{} of {}", task.bitLow, task.bitHigh, number);
}

// Factors are announced as they are found.
void logVerdict(const Result& result) {
  if (const auto* prp = std::get_if<PrpResult>(&result.details)) {
    log("{}M{} is {}", prp->knownFactors.empty() ? "" : "the cofactor of ", result.exponent,
        prp->probablePrime ? "a probable prime" : "not prime");
  } else if (const auto* ll = std::get_if<LlResult>(&result.details)) {
    log("M{} is {}", result.exponent, ll->prime ? "prime" : "not prime");
  }
}

class WorkLoop {
 public:
  WorkLoop(WorkQueue& queue, const Options& options, Background& background, EngineSource& engines, Device* device)
      : queue_(queue),
        runner_(processLog(), processStop(), background, {options.iterations, options.logEvery, [this] { tend(); }}),
        context_{options,
                 processLog(),
                 processStop(),
                 runner_,
                 engines,
                 device,
                 queue.proofFolder(),
                 [&queue](u32 exponent) { return queue.certStartFile(exponent); },
                 [&queue](const Task& task) { return queue.knownFactorsNow(task); }} {}

  Status run() {
    try {
      while (step()) runner_.throwIfStopped();
    } catch (const Stopped&) {
      collect();
      log("stopped; start again to go on from here");
    }
    return status_;
  }

 private:
  struct Pending {
    Task task;
    PendingOutcome outcome;
  };

  bool step() {
    constexpr std::size_t mostPending = 4;  // each holds a CPU core and a few residues
    collect();
    if (const std::optional<Task> task = pending_.size() < mostPending ? queue_.take() : std::nullopt) {
      log("starting {}", taskInWords(context_, *task));
      attempt(*task, [&] {
        queue_.prepare(*task);
        pending_.push_back({*task, runTask(context_, *task)});
      });
      collect();
      return true;
    }
    if (pending_.empty()) return queue_.mayBringWork() && context_.stop.sleep(std::chrono::milliseconds(200));
    pending_.front().outcome.wait_for(std::chrono::milliseconds(200));
    return true;
  }

  void tend() {
    collect();
    if (sincePoll_.seconds() < 2) return;
    sincePoll_ = {};
    queue_.poll();
  }

  void collect() {
    pending_.remove_if([&](Pending& each) {
      if (!isReady(each.outcome)) return false;
      attempt(each.task, [&] { finish(each.task, each.outcome.get()); });
      return true;
    });
  }

  void finish(const Task& task, const Outcome& outcome) {
    queue_.finish(task, outcome);
    std::ranges::for_each(outcome.results, logVerdict);
  }

  // A task that is wrong in itself, or too large for this device, must not block the others.
  void attempt(const Task& task, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      if (error.status() == Status::disk || dynamic_cast<const Postponed*>(&error) != nullptr)
        return queue_.postpone(task, error);
      if (error.status() != Status::usage && error.status() != Status::memory) throw;
      queue_.passOver(task, error.what());
      status_ = error.status();
    }
  }

  WorkQueue& queue_;
  Runner runner_;
  Context context_;
  std::list<Pending> pending_;
  Stopwatch sincePoll_;
  Status status_ = Status::ok;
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

Status workThrough(WorkQueue& queue, const Options& options, Background& background, EngineSource& engines,
                   Device* device) {
  const Status status = WorkLoop(queue, options, background, engines, device).run();
  return queue.close(stopRequested()) ? status : Status::disk;
}

}  // namespace nightjar
