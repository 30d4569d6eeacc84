#include "run/runner.h"

#include <algorithm>
#include <stdexcept>

#include "run/check_schedule.h"
#include "run/progress_log.h"
#include "run/recovery.h"

namespace nightjar {
namespace {

constexpr double sliceSeconds = 0.2;
constexpr double secondsBetweenLines = 30;
constexpr double secondsOfGrace = 2;  // for a check to finish after a signal
constexpr u64 noLimit = ~u64{0};

// The second wins a tie.
SharedSnapshot further(const SharedSnapshot& a, const SharedSnapshot& b) {
  return !b || (a && a->position > b->position) ? a : b;
}

}  // namespace

// One call of Runner::run.
class Runner::PhaseRun {
 public:
  PhaseRun(Runner& runner, const Phase& phase)
      : runner_(runner),
        log(runner.log_),
        options_(runner.options_),
        phase_(phase),
        lines_(log, phase),
        schedule_(phase.firstCheck, phase.firstCheckSeconds) {}

  PhaseEnd run() {
    resume();
    while (!origin_ || !origin_->finished) {
      if (phase_.cancelled && phase_.cancelled()) return {nullptr, caution_};
      try {
        step();
      } catch (const UnsoundEngine& unsound) {
        goBack(unsound.what(), job_ ? done() : 0, unsound.health);
      }
      if (options_.betweenSlices) options_.betweenSlices();
    }
    return {origin_, caution_};
  }

 private:
  struct Audit {
    std::shared_ptr<Snapshot> state;
    u64 done = 0;
    std::future<bool> verdict;
    Stopwatch age;
  };

  void resume() {
    if (phase_.store) origin_ = phase_.store->newest();
    origin_ = further(origin_, phase_.imported);
    if (phase_.store && !(origin_ && origin_->finished)) phase_.store->requireWritable();
    if (!origin_) return;
    errors_ = origin_->errors;
    earlierSeconds_ = origin_->seconds;
    if (origin_->finished) return;
    log("{} resumes at {}{}", phase_.exponent, origin_->position,
        origin_->res64 != 0 ? fmt::format(", res64 {:016x}", origin_->res64) : "");
  }

  void step() {
    if (!job_) start();
    if (!stopping() && done() < nextCheck_) slice();
    if (audit_ && isReady(audit_->verdict)) settleAudit();
    if (job_ && (stopping() || done() >= std::min(nextCheck_, total()) || schedule_.overdue(sinceCheck_.seconds()))) {
      check();
    } else if (job_ && lineIsDue()) {
      line();
    }
  }

  void start() {
    runner_.throwIfStopped();
    if (!engine_ && phase_.engine) makeEngine();
    job_ = phase_.job ? phase_.job(engine_.get(), origin_.get()) : phase_.jobWithEngines(caution_, origin_.get());
    if (!limit_) {
      limit_ = phase_.iterations && options_.iters != 0 ? done() + std::min(options_.iters, total()) : noLimit;
      auditedAt_ = done();
      running_ = sinceLive_ = {};
    }
    beginInterval();
  }

  void makeEngine() {
    try {
      engine_ = phase_.engine(caution_);
    } catch (const Error& error) {
      if (caution_.longerThan == workingCaution_.longerThan || error.status() == Status::hardware) throw;
      log("{} cannot move to a longer transform: {}", phase_.exponent, error.what());
      caution_.longerThan = workingCaution_.longerThan;
      engine_ = phase_.engine(caution_);
    }
    workingCaution_ = caution_;
    const std::pair transform(phase_.exponent, words());
    if (std::exchange(runner_.loggedTransform_, transform) != transform) lines_.transform(words());
  }

  void beginInterval() {
    nextCheck_ = std::min(schedule_.next(done(), total()), *limit_);
    if (phase_.iterations && options_.iters > done()) nextCheck_ = std::min(nextCheck_, options_.iters);
    sinceCheck_ = {};
    beginLine();
  }

  void beginLine() {
    nextLine_ = phase_.iterations && options_.logEvery != 0 ? nextMultiple(done(), options_.logEvery) : noLimit;
    lines_.restart(done());
  }

  void slice() {
    const u64 steps = std::min({sliceSteps_, nextCheck_ - done(), nextLine_ - done()});
    const Stopwatch watch;
    job_->advance(steps);
    const double seconds = watch.seconds();
    if (seconds > 2 * sliceSeconds) sliceSteps_ = std::max<u64>(steps / 2, 1);
    if (seconds < sliceSeconds / 2 && steps == sliceSteps_) sliceSteps_ = std::min(2 * steps, total());
    if (sinceLive_.seconds() < sliceSeconds) return;
    sinceLive_ = {};
    const Pace pace = lines_.live(job_->progress());
    if (options_.onProgress) options_.onProgress(phase_, pace, errors_);
    askAdmission();
  }

  // The pace is the best of a few stretches of a second or more, since a driver may still be compiling in some.
  void askAdmission() {
    constexpr u32 stretches = 3;
    if (!options_.admit || paces_.size() == stretches || running_.seconds() < 2) return;
    if (!paceFrom_ || paceFrom_->first > done()) paceFrom_.emplace(done(), Stopwatch());
    const double seconds = paceFrom_->second.seconds();
    if (seconds < 1 || done() == paceFrom_->first) return;
    paces_.push_back(seconds / static_cast<double>(done() - paceFrom_->first));
    paceFrom_.emplace(done(), Stopwatch());
    if (paces_.size() < stretches) return;
    options_.admit(std::ranges::min(paces_) *
                   static_cast<double>(std::min(total(), limit_.value_or(noLimit)) - done()));
  }

  // Lines come by time even under -log, or AutoPrimeNet would take a slow run for a stalled one.
  bool lineIsDue() const {
    return done() >= nextLine_ || lines_.secondsSinceRestart() > secondsBetweenLines * (nextLine_ == noLimit ? 1 : 6);
  }

  void line() {
    if (!engineIsSound()) return;
    lines_.measure(done());
    lines_.line(job_->progress(), job_->peek(), false, "");
    beginLine();
  }

  void check() {
    if (!engineIsSound()) return;
    lines_.measure(done());
    const Stopwatch watch;
    Check found = job_->check([this] { return mustHurry(); });
    if (!engineIsSound()) return;
    if (found.verdict == Verdict::corrupt) return goBack("the check failed", done(), {});
    schedule_.passed(total(), lines_.secondsPerStep(), watch.seconds());

    const auto state = std::make_shared<Snapshot>(std::move(found.state));
    state->errors = errors_;
    state->words = words();
    state->seconds = earlierSeconds_ + running_.seconds();
    lines_.line(job_->progress(), state->res64, found.verdict == Verdict::verified, remarks(watch.seconds()));

    const bool last = done() >= std::min(total(), *limit_);
    if (found.verdict == Verdict::verified) {
      audit_.reset();
      accept(state, done());
    } else {
      save(state);
      if (last) audit_.reset();  // a later audit covers all that an earlier one would
      if (found.audit && !stopping() && (last || auditIsDue())) beginAudit(state, std::move(found.audit));
      if (last) awaitAudit();
      if (!job_) return;
    }
    if (origin_ && origin_->finished) return;
    if (last || stopping()) stop();
    beginInterval();
  }

  std::string remarks(double checkSeconds) {
    std::string text = fmt::format("; check {:.2f} s", checkSeconds);
    if (roundoff_ > 0) text += fmt::format(", round-off {:.3f}", std::exchange(roundoff_, 0));
    if (errors_ > 0) text += fmt::format(", {} error{} so far", errors_, errors_ == 1 ? "" : "s");
    return text;
  }

  bool auditIsDue() const {
    if (audit_) return false;
    if (phase_.auditEvery != 0) return done() >= nextMultiple(auditedAt_, phase_.auditEvery);
    return sinceAudit_.seconds() >= 20 * auditSeconds_;
  }

  void beginAudit(const std::shared_ptr<Snapshot>& state, std::function<bool(const Snapshot&)> audit) {
    audit_ = {state, done(), runner_.background().run([state, audit = std::move(audit)] { return audit(*state); })};
    auditedAt_ = done();
  }

  void awaitAudit() {
    if (stopping()) return;
    if (!audit_) throw std::logic_error("a job's last check settled nothing");
    while (audit_->verdict.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      if (stopping()) return;
    }
    settleAudit();
  }

  void settleAudit() {
    Audit audit = *std::exchange(audit_, std::nullopt);
    auditSeconds_ = audit.age.seconds();
    sinceAudit_ = {};
    if (!audit.verdict.get()) return goBack("the check on the CPU failed", audit.done, {});
    log("{} passed the check on the CPU at {}, res64 {:016x}", phase_.exponent, audit.done, audit.state->res64);
    accept(std::make_shared<Snapshot>(*audit.state), audit.done);  // a copy, since the disk's thread may be reading it
  }

  void accept(const std::shared_ptr<Snapshot>& state, u64 doneThen) {
    state->verified = true;
    state->finished = doneThen >= total();
    origin_ = state;
    recovery_.verified(doneThen);
    save(state);
  }

  // A full disk is no reason to idle: the run goes on, and the next check tries again.
  void save(const SharedSnapshot& state) {
    if (!phase_.store || state->position == 0 || (state->finished && !phase_.savesEnd)) return;
    runner_.disk().post([retry = runner_.diskRetry(), &phase = phase_, state, failure = saveFailure_] {
      try {
        retry(phase.exponent, [&] { phase.store->save(*state); });
        failure->clear();
      } catch (const Error& error) {
        *failure = error.what();
        return retry.log("{} has no new checkpoint: {}", phase.exponent, *failure);
      }
      try {
        if (phase.afterSave) phase.afterSave(*state);
      } catch (const Error& error) {
        retry.log.write(error.what());
      }
    });
  }

  [[noreturn]] void stop() {
    runner_.disk().drain();
    if (!saveFailure_->empty()) throw Error(Status::disk, "stopped without a checkpoint: {}", *saveFailure_);
    throw Stopped{};
  }

  bool engineIsSound() {
    const Health health = engine_ ? engine_->health() : job_->health();
    roundoff_ = std::max(roundoff_, health.roundoff);
    if (health.sound()) return true;
    goBack(health.fault(), done(), health);
    return false;
  }

  // Nothing on disk is touched: until a check passes again, the device is more suspect than any checkpoint.
  void goBack(std::string_view cause, u64 failedAt, const Health& health) {
    ++errors_;
    const u32 failedWords = words();
    job_.reset();
    audit_.reset();
    roundoff_ = 0;
    auditSeconds_ = 0;
    const Recovery::Step step =
        recovery_.failed(failedAt, health, failedWords, caution_, !origin_ || origin_->verified);
    if (step.giveUp) {
      throw Error(Status::hardware, "M{} failed {} times in a row (last, {}); its checkpoints are kept",
                  phase_.exponent, Recovery::mostFailuresInARow, cause);
    }
    if (step.olderCheckpoint && origin_) takeOlderCheckpoint();
    const bool longer = step.caution.longerThan != caution_.longerThan;
    const bool conforming = (engine_ || phase_.jobWithEngines) && step.caution.conforming != caution_.conforming;
    log("{} EE {} {}; going back to {}{}{}", phase_.exponent, failedAt, cause, origin_ ? origin_->position : 0,
        longer ? ", on a longer transform" : "", conforming ? ", with the conforming kernels" : "");
    caution_ = step.caution;
    if (longer || conforming) engine_.reset();
  }

  void takeOlderCheckpoint() {
    runner_.disk().drain();
    SharedSnapshot older = phase_.store ? phase_.store->loadVerified(origin_->position) : nullptr;
    if (phase_.imported && phase_.imported->position < origin_->position) older = further(older, phase_.imported);
    if (older || !origin_->verified) origin_ = older;
  }

  bool stopping() {
    if (!sinceSignal_ && runner_.stopRequested()) sinceSignal_.emplace();
    return sinceSignal_.has_value();
  }

  // A check that is known to outlast the grace is not begun.
  bool mustHurry() {
    return stopping() && std::max(sinceSignal_->seconds(), schedule_.checkSeconds()) > secondsOfGrace;
  }

  u64 done() const { return job_->progress().done; }
  u64 total() const { return job_->progress().total; }
  u32 words() const { return engine_ ? engine_->words() : job_->words(); }

  Runner& runner_;
  Log& log;
  const RunnerOptions& options_;
  const Phase& phase_;
  ProgressLog lines_;
  CheckSchedule schedule_;
  Recovery recovery_;

  Caution caution_ = phase_.caution;
  Caution workingCaution_;  // of the last engine that could be made
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Job> job_;  // null from an error until the next start()
  SharedSnapshot origin_;     // where an error leads back to; null for the very beginning
  u32 errors_ = 0;
  double roundoff_ = 0;
  std::shared_ptr<std::string> saveFailure_ = std::make_shared<std::string>();  // written on the disk's thread

  std::optional<u64> limit_;  // from -iters
  u64 nextCheck_ = 0;
  u64 nextLine_ = 0;
  u64 sliceSteps_ = phase_.firstSlice;

  std::optional<std::pair<u64, Stopwatch>> paceFrom_;
  std::vector<double> paces_;  // seconds a step

  std::optional<Audit> audit_;
  u64 auditedAt_ = 0;
  double auditSeconds_ = 0;

  double earlierSeconds_ = 0;
  Stopwatch running_, sinceCheck_, sinceLive_, sinceAudit_;
  std::optional<Stopwatch> sinceSignal_;
};

// Chores may refer to the caller's objects, so they end before it goes on, however the phase ended.
PhaseEnd Runner::run(const Phase& phase) {
  PhaseEnd end;
  std::exception_ptr failure;
  try {
    end = PhaseRun(*this, phase).run();
  } catch (...) {
    failure = std::current_exception();
  }
  disk_.drain();
  if (failure) std::rethrow_exception(failure);
  return end;
}

}  // namespace nightjar
