#include "machine/crew.h"

#include <algorithm>
#include <cmath>

#include "algo/prp.h"
#include "gimps/work_line.h"
#include "machine/sharing.h"
#include "status/effort.h"

namespace nightjar {
namespace {

constexpr std::size_t mostPending = 4;  // each holds a CPU core and a few residues
constexpr double secondsThatRepayMeasuring = 30;

// Up to here, about ten seconds on the fastest card, a second job hides the first one's set-up and bookkeeping.
constexpr double gigahertzDaysOfShortFactoring = 2;

bool onlySquares(const Task& task) { return task.kind == Task::Kind::cert || (task.isTest() && !task.needsPm1First()); }

// Exponents of one class differ by 12% at most.
int sizeClassOf(const Task& task) { return static_cast<int>(6 * std::log2(task.exponent)); }

// Factors are announced as they are found.
void logVerdict(Log& log, const Result& result) {
  if (const auto* prp = std::get_if<PrpResult>(&result.details)) {
    log("{}M{} is {}", prp->knownFactors.empty() ? "" : "the cofactor of ", result.exponent,
        prp->probablePrime ? "a probable prime" : "not prime");
  } else if (const auto* ll = std::get_if<LlResult>(&result.details)) {
    log("M{} is {}", result.exponent, ll->prime ? "prime" : "not prime");
  }
}

}  // namespace

Crew::Crew(const Machine& machine, u32 position, WorkQueue& queue, const Stop& stop, Shift& shift)
    : machine_(machine),
      card_(machine.cards.at(position)),
      position_(position),
      queue_(queue),
      shift_(shift),
      stop_(&stop) {
  while (workers_.size() < machine.options.workers.value_or(mostAutomaticWorkers)) {
    workers_.push_back(std::make_unique<Worker>(WorkerSetting{machine, card_, queue, stop_, gate_}));
  }
}

Crew::~Crew() { stop_.request(); }

void Crew::open() {
  try {
    const Device* device = workers_.front()->session(true).device;
    memoryBytes_ = device != nullptr ? device->availableBytes() : 0;
  } catch (const Error& error) {
    if (error.status() == Status::usage) throw;
    drop(error);
  }
}

// P-1 has a card to itself, since its stage 2 is faster the more memory it gets. A CPU is full with one job.
std::optional<u32> Crew::knownSharing(const Task& task) const {
  if (machine_.options.task || needWholeCard_.contains(task.exponent)) return 1;
  if (machine_.options.workers) return machine_.options.workers;
  if (!card_.gpu) return 1;
  if (task.kind == Task::Kind::factor) return gigahertzDaysOf(task) < gigahertzDaysOfShortFactoring ? 2 : 1;
  if (!onlySquares(task)) return 1;
  const std::scoped_lock lock(measuredMutex_);
  const auto found = measured_.find(sizeClassOf(task));
  return found != measured_.end() ? std::optional(found->second) : std::nullopt;
}

double Crew::load() const {
  double load = 0;
  for (const Running& job : running_) load += 1.0 / job.oneOf;
  return load;
}

bool Crew::startNext(const std::function<bool(const Task&)>& wants) {
  constexpr double rounding = 0.001;
  if (failure_ || load() > 1 - rounding || pending_.size() >= mostPending) return false;
  Taker taker{
      .card = position_,
      .cards = static_cast<u32>(machine_.cards.size()),
      .hasRoomFor = [&](const Task& task) { return load() + 1.0 / knownSharing(task).value_or(1) < 1 + rounding; },
      .wants = wants};
  for (const Pending& job : pending_) taker.awaited.push_back(job.task.exponent);
  const std::optional<Task> task = queue_.take(taker);
  if (task) start(*task);
  return task.has_value();
}

void Crew::start(const Task& task) {
  const auto worker = std::ranges::find_if(
      workers_, [&](const auto& each) { return std::ranges::count(running_, each.get(), &Running::worker) == 0; });
  const std::optional<u32> sharing = knownSharing(task);
  const auto alike = [&](const Task& other) { return onlySquares(other) && sizeClassOf(other) == sizeClassOf(task); };
  const u32 alikeWaiting = sharing ? 0 : queue_.countWaiting(alike, 1000);
  if (std::ranges::count(shift_.begun, task) == 0) shift_.begun.push_back(task);

  Running& job = running_.emplace_back();
  job.task = task;
  job.worker = worker->get();
  job.oneOf = sharing.value_or(1);
  job.worker->assign(task);
  std::packaged_task<PendingOutcome()> body([this, &job, alikeWaiting] { return runJob(job, alikeWaiting); });
  job.outcome = body.get_future();
  job.thread = std::jthread([this, body = std::move(body)]() mutable {
    body();
    shift_.wake();
  });
}

// On the job's thread.
PendingOutcome Crew::runJob(Running& job, u32 alikeWaiting) {
  if (alikeWaiting != 0) {
    job.oneOf = measure(job.task, alikeWaiting);
    shift_.wake();
  }
  return job.worker->run(job.task, job.oneOf, job.oneOf > 1 ? memoryBytes_ / job.oneOf : 0);
}

// On the thread of a job that has the card to itself, and so may borrow the other workers' sessions.
u32 Crew::measure(const Task& task, u32 alikeWaiting) {
  const auto session = [&](u32 n) -> Session& {
    Session& opened = workers_.at(n)->session();
    opened.limitMemory(0);
    return opened;
  };
  u64 operations = task.kind == Task::Kind::cert ? task.squarings : task.exponent;
  if (machine_.options.iterations != 0) operations = std::min(operations, machine_.options.iterations);
  const Estimate estimate = session(0).engines->estimate(task.exponent, Prp::needs(task.exponent), {});
  const double seconds = static_cast<double>(operations) * estimate.secondsPerSquaring * (1 + alikeWaiting);
  const auto remember = [&](u32 workers) {
    const std::scoped_lock lock(measuredMutex_);
    return measured_[sizeClassOf(task)] = workers;
  };
  if (estimate.words == 0) return remember(1);  // it runs on the CPU
  if (seconds < secondsThatRepayMeasuring) return 1;

  const auto wereOpen = static_cast<u32>(std::ranges::count_if(workers_, &Worker::isOpen));
  const Sharing sharing = measureSharing(session, task.exponent, operations, stop_);
  for (u32 n = std::max(wereOpen, sharing.workers); n < workers_.size(); ++n) workers_[n]->close();
  if (sharing.workers > 1) {
    workers_.front()->log()(
        "{} tests of this size run at once: {:.1f} us an iteration for the card, against {:.1f} for one",
        sharing.workers, 1e6 * sharing.seconds, 1e6 * sharing.secondsAlone);
  }
  return remember(sharing.workers);
}

void Crew::collect() {
  running_.remove_if([&](Running& job) {
    if (!isReady(job.outcome)) return false;
    errors_ += job.worker->status().errors;
    settle(job.task, job.oneOf > 1, [&] {
      pending_.push_back({job.task, job.worker, job.outcome.get()});
      if (job.task.kind == Task::Kind::factor)
        lastFactoring_ = {gigahertzDaysOf(job.task), job.age.seconds(), job.oneOf};
    });
    return true;
  });
  pending_.remove_if([&](const Pending& job) {
    if (!isReady(job.outcome)) return false;
    settle(job.task, false, [&] { finish(job); });
    return true;
  });
}

void Crew::settle(const Task& task, bool shared, const std::function<void()>& action) {
  try {
    action();
  } catch (const Stopped&) {
    queue_.release(task);
    if (!failure_) shift_.anyStopped = true;
  } catch (const Error& error) {
    handle(task, shared, error);
  } catch (const fs::filesystem_error& error) {
    handle(task, shared, Error(Status::disk, "{}", error.what()));
  } catch (const std::bad_alloc&) {
    handle(task, shared, Error(Status::memory, "the computer is out of memory"));
  }
}

void Crew::finish(const Pending& job) {
  const Outcome outcome = job.outcome.get();
  queue_.finish(job.task, outcome, card_.name.empty() ? "" : fmt::format("{}: {}", card_.index, card_.name));
  for (const Result& result : outcome.results) logVerdict(job.worker->log(), result);
  std::erase_if(shift_.begun, [&](const Task& each) { return each.exponent == job.task.exponent; });
  if (outcome.rest) shift_.begun.push_back(*outcome.rest);
  shift_.anyFinished = true;
  needWholeCard_.erase(job.task.exponent);
  failedBuildsInARow_ = 0;
}

// Whatever may be the fault of one line must not cost a card, and a card's fault must not cost a line.
void Crew::handle(const Task& task, bool shared, const Error& error) {
  const Status status = error.status();
  const bool mayPass = status == Status::disk || dynamic_cast<const Postponed*>(&error) != nullptr;
  const bool lastTry = stop_.requested() || machine_.options.iterations != 0;  // another would exceed -iters
  if (mayPass && !lastTry) return queue_.postpone(task, error);
  if (status == Status::memory && shared) {
    machine_.log("M{} will have the device to itself: {}", task.exponent, error.what());
    needWholeCard_.insert(task.exponent);
    return queue_.release(task);
  }
  shift_.status = status;
  if (status == Status::usage || mayPass) return queue_.passOver(task, error.what());
  if (status == Status::memory || (status == Status::kernelBuild && ++failedBuildsInARow_ < 3)) {
    return queue_.passOver(task, error.what(), position_);
  }
  if (!failure_ && !shift_.suspects.insert(task.exponent).second) {
    return queue_.passOver(task, fmt::format("it has failed on two devices: {}", error.what()));
  }
  queue_.release(task);
  if (!failure_) drop(error);
}

void Crew::drop(const Error& error) {
  failure_ = error;
  shift_.status = error.status();
  stop_.request();
  if (machine_.cards.size() > 1)
    machine_.log("device {} is dropped, and leaves its work to the others: {}", card_.index, error.what());
}

CardStatus Crew::status() const {
  CardStatus card{.device = card_.index,
                  .name = card_.name,
                  .failure = failure_ ? failure_->what() : "",
                  .errors = errors_,
                  .lastFactoring = lastFactoring_};
  for (const Running& job : running_) {
    JobStatus& added = card.jobs.emplace_back(job.worker->status());
    added.oneOf = job.oneOf;
    card.errors += added.errors;
  }
  for (const Pending& job : pending_) {
    card.jobs.push_back(
        {.line = formatWorkLine(job.task), .text = fmt::format("{} GCD on the CPU", job.task.exponent), .oneOf = 0});
  }
  return card;
}

}  // namespace nightjar
