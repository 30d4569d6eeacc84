#include "machine/worker.h"

#include "base/stopwatch.h"
#include "base/system/system.h"
#include "gimps/work_line.h"
#include "work/dispatch.h"
#include "work/hunt.h"

namespace nightjar {
namespace {

// Not the work line, which would show made-up values for the fields that were left out.
std::string taskInWords(const Options& options, const Task& task) {
  const std::string number = fmt::format("M{}{}", task.exponent, task.aid.empty() ? "" : ", assignment " + task.aid);
  if (task.isPm1() || task.needsPm1First()) return "P-1 of " + number;
  if (task.kind == Task::Kind::prp) return "a PRP test of " + number;
  if (task.kind == Task::Kind::ll) return "an LL test of " + number;
  if (task.kind == Task::Kind::cert) return "a CERT of " + number;
  if (task.kind == Task::Kind::ecm) return "ECM on " + number;
  if (options.command == Options::Command::hunt && depthIsOpen(task)) return "a hunt of " + number;
  return fmt::format("trial factoring from 2^{} to 2^{} of {}", task.bitLow, task.bitHigh, number);
}

}  // namespace

Worker::JobLog::JobLog(const WorkerSetting& setting)
    : out_(setting.machine.log),
      prefix_(setting.machine.cards.size() > 1 ? fmt::format("[{}] ", setting.card.index) : "") {}

void Worker::JobLog::write(std::string_view line) {
  if (muted) return;
  const std::scoped_lock lock(mutex);
  out_.writeTo(file, prefix_ + std::string(line));
}

void Worker::JobLog::showLive(std::string_view text) {
  const std::scoped_lock lock(mutex);
  status.text = text;
}

Worker::Open::Open(Worker& worker, Session opened)
    : session(std::move(opened)),
      runner(worker.log_, worker.setting_.stop, worker.setting_.machine.background,
             {.iters = worker.setting_.machine.options.iterations,
              .logEvery = worker.setting_.machine.options.logEvery,
              .betweenSlices = [&worker] { worker.pauseForTiming(); },
              .admit = [this](double seconds) { session.engines->admit(seconds); },
              .onProgress = std::bind_front(&Worker::noteProgress, &worker)}),
      context{.options = worker.setting_.machine.options,
              .log = worker.log_,
              .stop = worker.setting_.stop,
              .runner = runner,
              .engines = *session.engines,
              .device = session.device,
              .proofFolder = worker.setting_.queue.proofFolder(),
              .certStartFile = std::bind_front(&WorkQueue::certStartFile, &worker.setting_.queue),
              .knownFactorsNow = std::bind_front(&WorkQueue::knownFactorsNow, &worker.setting_.queue),
              .searchers = std::make_shared<SearcherPool>(worker.alone())} {}

RunAlone Worker::alone() {
  return [this](const std::function<void()>& timing) { pass_.alone(timing); };
}

Session& Worker::session(bool announce) {
  if (!open_) {
    log_.muted = !announce && !setting_.machine.options.verbose;
    const auto unmute = [this](void*) { log_.muted = false; };
    const std::unique_ptr<void, decltype(unmute)> atEnd(this, unmute);
    open_ = std::make_unique<Open>(*this, setting_.card.open(log_, setting_.stop, alone()));
  }
  return open_->session;
}

void Worker::assign(const Task& task) {
  const fs::path file = setting_.queue.logFileOf(task);
  {
    const std::scoped_lock lock(log_.mutex);
    log_.file = file;
    log_.status = {.line = formatWorkLine(task)};
  }
  log_("starting {}", taskInWords(setting_.machine.options, task));
}

PendingOutcome Worker::run(const Task& task, u32 oneOf, u64 memoryBytes) {
  const KeepAwake awake;
  setting_.queue.prepare(task);
  pass_.enter();
  const auto leave = [this](void*) { pass_.leave(); };
  const std::unique_ptr<void, decltype(leave)> atEnd(this, leave);
  session().limitMemory(memoryBytes);
  session().share(oneOf);
  const bool verbose = setting_.machine.options.verbose;
  if (verbose) {
    const Device* device = open_->session.device;
    log_("{} is read as {}, and may use {} MiB of device memory", task.exponent, formatWorkLine(task),
         device != nullptr ? device->availableBytes() / mebibyte : 0);
  }
  const Stopwatch watch;
  PendingOutcome outcome = runTask(open_->context, task);
  if (verbose) log_("{} had the device for {:.2f} s", task.exponent, watch.seconds());
  return outcome;
}

JobStatus Worker::status() const {
  const std::scoped_lock lock(log_.mutex);
  return log_.status;
}

void Worker::pauseForTiming() {
  if (!pass_.mustPause()) return;
  if (open_->session.device != nullptr) open_->session.device->finish();
  pass_.leave();
  pass_.enter();
}

void Worker::noteProgress(const Phase& phase, const Pace& pace, u32 errors) {
  const std::scoped_lock lock(log_.mutex);
  JobStatus& status = log_.status;
  status.done = pace.progress.done;
  status.total = pace.progress.total;
  status.secondsPerStep = pace.secondsPerStep;
  status.iterations = phase.iterations;
  status.errors = errors;
}

}  // namespace nightjar
