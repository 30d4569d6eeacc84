#include "queue/work_queue.h"

#include <algorithm>
#include <thread>

#include "base/hash.h"
#include "gimps/work_line.h"
#include "queue/additions.h"
#include "queue/dealer.h"
#include "queue/journal.h"
#include "queue/leftovers.h"
#include "queue/obstacles.h"
#include "queue/results_file.h"

namespace nightjar {
namespace {

// -status takes the lock for a moment, to see whether it is free.
File lockInstance(const WorkFolder& folder) {
  folder.requireWritable();
  createFolder(folder.store());
  File lock(folder.store() / "lock", File::Mode::append);
  for (int attempt = 0; !lock.tryLock(); ++attempt) {
    if (attempt == 10) {
      throw Error(Status::busy, "another nightjar is already running in {}; give each its own -dir", folder.home());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  requireWritableFolder(folder.store());
  return lock;
}

// A job from the command line gets a work file of its own, so that its parts too are each reported once.
fs::path writeCommandFile(const WorkFolder& folder, const std::string& line) {
  fs::path file = folder.store() / fmt::format("job-{}.txt", toHex(Hash::md5().add(line).digest()));
  if (!pathExists(file)) replaceFile(file, line);
  return file;
}

std::string firstFactorIn(const Outcome& outcome) {
  std::string factor;
  for (const Result& result : outcome.results) {
    std::visit(
        [&](const auto& details) {
          if constexpr (requires { details.factors; }) {
            if (factor.empty() && !details.factors.empty()) factor = details.factors.front().get_str();
          }
        },
        result.details);
  }
  return factor;
}

// A PRP test is judged with the factors that its line had at its end.
Task asAnswered(Task task, const Outcome& outcome) {
  for (const Result& result : outcome.results) {
    if (const auto* prp = std::get_if<PrpResult>(&result.details)) task.knownFactors = prp->knownFactors;
  }
  return task;
}

}  // namespace

class WorkQueue::State {
 public:
  State(const QueueSettings& settings, Log& log)
      : settings_(settings),
        log_(log),
        folder_(settings.files, log),
        instanceLock_(lockInstance(folder_)),
        journal_(folder_, log),
        commandLine_(settings.only ? formatWorkLine(*settings.only) + '\n' : ""),
        commandFile_(settings.only ? writeCommandFile(folder_, commandLine_) : fs::path()) {
    if (settings.only) return;
    for (const FileSet& files : folder_.fileSets()) folder_.workFile(files.work).claim();
  }

  const WorkFolder& folder() const { return folder_; }
  Dealer& dealer() { return dealer_; }

  std::optional<Task> take(const Taker& taker) {
    poll();
    std::optional<Task> task = dealer_.take(taker);
    while (task && dropIfReported(*task)) task = dealer_.take(taker);
    if (!task) return task;
    idleLogged_ = false;
    tookAny_ = true;
    // A work line cannot say that a field was not given.
    return formatWorkLine(*task) + '\n' == commandLine_ ? settings_.only : task;
  }

  void prepare(const Task& task) { moveReportedAside(folder_, task, log_); }

  void finish(const Task& task, const Outcome& outcome, const std::string& device) {
    const FileSet files = dealer_.sourceOf(task);
    JournalEntry entry{.exponent = task.exponent,
                       .work = files.work,
                       .results = files.results,
                       .line = formatWorkLine(asAnswered(task, outcome)),
                       .rest = outcome.rest ? formatWorkLine(*outcome.rest) : "",
                       .factor = firstFactorIn(outcome)};
    // AutoPrimeNet closes an assignment at any result with its AID, unless the work file that it knows still has a
    // line for it. It does not know the files of a pool's instances.
    entry.withoutAid = outcome.rest && !folder_.poolWork().empty();
    const Signature signature{.user = settings_.user,
                              .computer = settings_.computer,
                              .aid = entry.withoutAid ? "" : task.aid,
                              .time = std::time(nullptr),
                              .device = device};
    for (const Result& result : outcome.results) log_.write(entry.lines.emplace_back(resultJson(result, signature)));

    // A later P-1 is meant to build on an earlier one, so what that keeps is not noted as reported.
    const bool isPm1 = task.isPm1() || task.needsPm1First();
    for (const fs::path& path : settings_.keepFiles&& isPm1 ? std::vector<fs::path>() : outcome.leftovers) {
      (settings_.keepFiles ? entry.kept : entry.leftovers).push_back(fs::absolute(path).lexically_normal());
    }
    if (task.kind == Task::Kind::cert) entry.leftovers.push_back(folder_.certStart(task.exponent));
    if (!entry.factor.empty() && !settings_.only) {
      for (const FileSet& each : folder_.fileSetsAndPool()) entry.cancelIn.push_back(each.work);
    }
    journal_.promiseResult(std::move(entry));
    dealer_.giveBack(task).noteFinished(task);
    poll();
  }

  void poll() {
    writing_.newRound();
    deliver();
    if (sinceSearch_.seconds() > 1) {
      sinceSearch_ = {};
      folder_.findFileSets();
    }
    for (const FileSet& files : folder_.fileSetsAndPool()) writing_.attempt([&] { clearStaleLocks(files); });
    additions_.poll(!settings_.only);
    sweep(false);
  }

  bool mayBringWork() {
    if (!idleLogged_) sweep(true);
    const bool unstored = !std::ranges::all_of(journal_.entries(), &JournalEntry::stored);
    const bool heldUp = dealer_.isHeldUp() || unstored || additions_.anyWillCome() || writing_.anyWillPass();
    const bool idle = settings_.wait && !settings_.only;
    if (heldUp) return true;
    if (settings_.only && !tookAny_) log_("this job was finished by an earlier run");
    if (!settings_.only && !std::exchange(idleLogged_, true)) log_("{}{}", whyIdle(), idle ? "; waiting for work" : "");
    return idle;
  }

  bool close(bool cutShort) {
    writing_.newRound();
    deliver();
    sweep(true);
    for (const JournalEntry& entry : journal_.entries()) {
      if (entry.kind != JournalEntry::Kind::result) continue;
      if (!entry.stored) {
        throw Error(Status::disk, "the result for M{} could not be stored anywhere; it is shown above", entry.exponent);
      }
      log_("the result for M{} is kept in {}, and will be written at the next start", entry.exponent, folder_.store());
    }
    writing_.throwIfAnyLasts();
    if (settings_.only && journal_.entries().empty()) {
      FileLock::heldByAnotherProgram(commandFile_, log_);  // clears one that a crash has left
      const std::string left = withoutFiller(folder_.workFile(commandFile_).read().text());
      if (left.empty() || left == commandLine_) removePath(commandFile_);
    }
    if (cutShort) return true;
    dealer_.throwIfAFileIsUnreadable();
    additions_.throwIfAnyIsStuck();
    return !dealer_.anyPostponed();
  }

 private:
  // An editor that saves an old copy of the file brings back lines that have had their days of work.
  bool dropIfReported(const Task& task) {
    if (!task.isTest() || task.aid.empty()) return false;
    const fs::path results = dealer_.sourceOf(task).results;
    bool reported = false;
    writing_.attempt([&] { reported = closesAssignment(recentResults(results), task); });
    if (!reported) return false;
    log_("{} is dropped, since {} has its result; to run it again, leave out its assignment ID", formatWorkLine(task),
         folder_.nameOf(results));
    finish(task, {}, "");
    return true;
  }

  std::string whyIdle() const {
    const fs::path work = folder_.poolWork().empty() ? folder_.fileSets().front().work : folder_.poolWork();
    if (folder_.fileSets().size() > 1) return "no work that can run is left in any work file";
    if (pathExists(work)) return "no work that can run is left in " + folder_.nameOf(work);
    const fs::path misnamed = withSuffix(work, ".txt");  // Explorer hides the ending that Notepad adds
    return fmt::format("there is no file {}{}", work,
                       pathExists(misnamed) ? fmt::format("; rename {}", misnamed.filename()) : "");
  }

  void deliver() {
    for (const Error& obstacle : journal_.deliver()) writing_.add(obstacle);
  }

  // Filler harms nobody, and a file that cannot be read is reported when work is sought in it.
  void sweep(bool evenIfNotDue) {
    for (const FileSet& files : settings_.only ? std::vector<FileSet>() : folder_.fileSetsAndPool()) {
      try {
        folder_.workFile(files.work).sweep(evenIfNotDue);
      } catch (const Error&) {
        continue;
      }
    }
  }

  // Stale locks are cleared even when they are not in our way, because AutoPrimeNet would wait on them for ever.
  void clearStaleLocks(const FileSet& files) {
    FileLock::heldByAnotherProgram(files.work, log_);
    if (!files.results.empty()) FileLock::heldByAnotherProgram(files.results, log_);
  }

  QueueSettings settings_;
  Log& log_;
  WorkFolder folder_;
  File instanceLock_;
  Journal journal_;
  std::string commandLine_;
  fs::path commandFile_;
  Obstacles writing_{log_};
  Dealer dealer_{folder_, journal_, [this] { deliver(); }, commandFile_, log_};
  Additions additions_{folder_, journal_, [this] { deliver(); }, log_};
  Stopwatch sinceSearch_;
  bool idleLogged_ = false;
  bool tookAny_ = false;
};

WorkQueue::WorkQueue(const QueueSettings& settings, Log& log) : state_(std::make_unique<State>(settings, log)) {}
WorkQueue::~WorkQueue() = default;

// The state, locked until the end of the caller's expression.
auto WorkQueue::locked() const {
  struct Access {
    std::unique_lock<std::mutex> lock;
    State* state;
    State* operator->() const { return state; }
  };
  return Access{std::unique_lock(mutex_), state_.get()};
}

fs::path WorkQueue::store() const { return locked()->folder().store(); }
fs::path WorkQueue::logFile() const { return locked()->folder().fileSets().front().log; }
fs::path WorkQueue::logFileOf(const Task& task) const { return locked()->dealer().sourceOf(task).log; }
fs::path WorkQueue::proofFolder() const { return locked()->folder().proofs(); }
fs::path WorkQueue::certStartFile(u32 exponent) const { return locked()->folder().certStart(exponent); }
std::optional<Task> WorkQueue::take(const Taker& taker) { return locked()->take(taker); }
u32 WorkQueue::countWaiting(const std::function<bool(const Task&)>& counts, u32 most) {
  return locked()->dealer().countWaiting(counts, most);
}
void WorkQueue::prepare(const Task& task) { locked()->prepare(task); }
std::vector<mpz_class> WorkQueue::knownFactorsNow(const Task& task) { return locked()->dealer().knownFactorsNow(task); }
void WorkQueue::finish(const Task& task, const Outcome& outcome, const std::string& device) {
  locked()->finish(task, outcome, device);
}
void WorkQueue::passOver(const Task& task, std::string_view why, std::optional<u32> card) {
  locked()->dealer().giveBack(task).passOver(task, why, card);
}
void WorkQueue::postpone(const Task& task, const Error& why) { locked()->dealer().giveBack(task).postpone(task, why); }
void WorkQueue::release(const Task& task) { locked()->dealer().giveBack(task); }
void WorkQueue::poll() { locked()->poll(); }
bool WorkQueue::mayBringWork() { return locked()->mayBringWork(); }
bool WorkQueue::close(bool cutShort) { return locked()->close(cutShort); }

bool folderIsInUse(const WorkFolder& folder) {
  std::optional<File> lock = File::openIfPresent(folder.store() / "lock");
  return lock && !lock->tryLock();
}

}  // namespace nightjar
