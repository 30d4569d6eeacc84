#include "queue/work_queue.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/hash.h"
#include "base/log.h"
#include "base/posix.h"
#include "base/text.h"
#include "gimps/work_line.h"
#include "queue/file_lock.h"
#include "queue/journal.h"
#include "queue/line_picker.h"
#include "queue/troubles.h"
#include "queue/work_folder.h"

namespace nightjar {
namespace {

File lockInstance(const WorkFolder& folder) {
  createFolder(folder.store());
  File lock(folder.store() / "lock", File::Mode::append);
  if (!lock.tryLock()) {
    throw Error(Status::busy, "another nightjar is already running in {}; give each its own -dir",
                folder.home().string());
  }
  requireWritableFolder(folder.store());
  return lock;
}

// A file that is being copied or typed into place must not be taken half written.
bool justChanged(const fs::path& path) {
  std::error_code code;
  const fs::file_time_type changed = fs::last_write_time(path, code);
  return !code && std::chrono::abs(fs::file_time_type::clock::now() - changed) < std::chrono::milliseconds(500);
}

}  // namespace

class WorkQueue::State {
 public:
  explicit State(const QueueSettings& settings)
      : settings_(settings),
        folder_(settings.folder, settings.pool, settings.results),
        instanceLock_(lockInstance(folder_)),
        journal_(folder_.home(), folder_.store()),
        picker_(settings.smallestFirst) {
    if (!settings.only) return;
    // A job from the command line gets a work file of its own, so that its parts too are each reported once.
    commandLine_ = formatWorkLine(*settings.only) + '\n';
    commandFile_ = folder_.store() / fmt::format("job-{}.txt", toHex(Hash::md5().add(commandLine_).digest()));
    if (!pathExists(commandFile_)) replaceFile(commandFile_, commandLine_);
  }

  const WorkFolder& folder() const { return folder_; }

  std::optional<Task> take() {
    poll();
    reading_.newRound();
    std::optional<Task> task = takeFromFiles();
    if (!task) return task;
    idleLogged_ = false;
    tookAny_ = true;
    // A work line cannot say that a field was not given.
    return formatWorkLine(*task) + '\n' == commandLine_ ? settings_.only : task;
  }

  void passOver(const Task& task, std::string_view why) {
    log("{} is passed over: {}", excerpt(formatWorkLine(task)), why);
    passedOver_.insert(formatWorkLine(task));
    out_.erase(task.exponent);
    ++passedOverInARow_;
  }

  void finish(const Task& task, const Outcome& outcome) {
    const WorkerFiles files = out_.at(task.exponent);
    JournalEntry ticket{
        .exponent = task.exponent, .work = files.work, .results = files.results, .line = formatWorkLine(task)};
    if (outcome.rest) ticket.rest = formatWorkLine(*outcome.rest);
    for (const Result& result : outcome.results) {
      ticket.lines.push_back(resultJson(result, {settings_.user, settings_.computer, task.aid, std::time(nullptr)}));
      logLine(ticket.lines.back());
    }
    for (const fs::path& path : outcome.leftovers) ticket.leftovers.push_back(fs::absolute(path).lexically_normal());
    if (task.kind == Task::Kind::cert) ticket.leftovers.push_back(folder_.certStart(task.exponent));
    journal_.promiseResult(std::move(ticket));
    out_.erase(task.exponent);
    passedOverInARow_ = 0;
    poll();
  }

  void poll() {
    writing_.newRound();
    merging_.newRound();
    additionPending_ = false;
    deliver();
    writing_.attempt([&] {
      for (const WorkerFiles& files : folder_.workersAndPool()) tend(files);
    });
  }

  bool wait() {
    const bool unstored =
        std::ranges::any_of(journal_.tickets(), [](const JournalEntry& ticket) { return !ticket.stored; });
    const bool heldUp = additionPending_ || writing_.anyWillPass() || merging_.anyWillPass() || reading_.anyWillPass();
    const bool idle = settings_.wait && !settings_.only;
    if (settings_.only && !heldUp && !tookAny_) log("this job was finished by an earlier run");
    if (!heldUp && !unstored && !std::exchange(idleLogged_, true) && !settings_.only) {
      log("{}{}", whyIdle(), idle ? "; waiting for work" : "");
    }
    return (heldUp || unstored || idle) && sleepUnlessStopped(std::chrono::milliseconds(heldUp ? 200 : 1000));
  }

  void close() {
    writing_.newRound();
    deliver();
    for (const JournalEntry& ticket : journal_.tickets()) {
      if (ticket.kind != JournalEntry::Kind::result) continue;
      if (!ticket.stored) {
        throw Error(Status::disk, "the result for M{} could not be stored anywhere; it is shown above",
                    ticket.exponent);
      }
      log("the result for M{} is kept in {}, and will be written at the next start", ticket.exponent,
          folder_.store().string());
    }
    writing_.throwIfAnyLasts();
    if (settings_.only && journal_.tickets().empty()) {
      const std::string left = readWorkFile(commandFile_);
      if (left.empty() || left == commandLine_) removePath(commandFile_);
    }
    if (stopRequested() || !out_.empty()) return;
    reading_.throwIfAnyLasts();
    merging_.throwIfAnyLasts();
  }

 private:
  std::string nameOf(const fs::path& path) const { return relativeIfInside(path, folder_.home()).string(); }

  std::string whyIdle() const {
    const fs::path work = folder_.poolWork().empty() ? folder_.workers().front().work : folder_.poolWork();
    return pathExists(work) ? "no work that can run is left in " + nameOf(work) : "there is no file " + work.string();
  }

  void logOnce(const std::string& message) {
    if (logged_.insert(message).second) logLine(message);
  }

  void deliver() {
    for (const Error& trouble : journal_.deliver()) writing_.add(trouble);
  }

  // Stale locks are cleared even when they are not in our way, because AutoPrimeNet would wait on them for ever.
  void tend(const WorkerFiles& files) {
    FileLock::heldByAnotherProgram(files.work);
    if (!files.results.empty()) FileLock::heldByAnotherProgram(files.results);
    for (const fs::path& addition : files.additions) {
      merging_.attempt([&] {
        FileLock::heldByAnotherProgram(addition);
        if (!settings_.only) merge(addition, files.work);
      });
    }
  }

  void merge(const fs::path& addition, const fs::path& work) {
    const std::string text = readWorkFile(addition);
    if (text.empty()) return;
    if (justChanged(addition)) {
      additionPending_ = true;
      return;
    }
    if (const auto problem = encodingProblem(text)) throw Error(Status::usage, "{} {}", nameOf(addition), *problem);
    journal_.promiseMerge(addition, work);
    deliver();
  }

  // The last word on an exponent that the files do not show yet.
  const JournalEntry* promised(u32 exponent) const {
    const JournalEntry* last = nullptr;
    for (const JournalEntry& ticket : journal_.tickets()) {
      if (ticket.kind == JournalEntry::Kind::result && ticket.exponent == exponent) last = &ticket;
    }
    return last;
  }

  bool canStart(const Task& task) {
    if (out_.contains(task.exponent) || passedOver_.contains(formatWorkLine(task))) return false;
    if (task.kind != Task::Kind::cert || pathExists(folder_.certStart(task.exponent))) return true;
    logOnce(fmt::format("the CERT of M{} is passed over until its start file {} appears", task.exponent,
                        nameOf(folder_.certStart(task.exponent))));
    return false;
  }

  Task handOut(const Task& task, WorkerFiles files) {
    out_[task.exponent] = std::move(files);
    return task;
  }

  // The rest of a line need not wait until a lock lets the line be rewritten.
  std::optional<Task> takePromisedRest(const WorkerFiles& files) {
    for (const JournalEntry& ticket : journal_.tickets()) {
      if (folder_.home() / ticket.work != files.work) continue;
      const std::optional<Task> rest = parseWorkLine(ticket.rest).task;
      if (rest && ticket.leftovers.empty() && promised(ticket.exponent) == &ticket && canStart(*rest)) {
        return handOut(*rest, files);
      }
    }
    return std::nullopt;
  }

  std::optional<Task> takeFromFiles() {
    std::optional<Task> task;
    std::vector<WorkerFiles> workers = folder_.workers();
    if (settings_.only) {
      workers = {{commandFile_, workers.front().results}};
    } else if (folder_.numbered() && pathExists(folder_.home() / "worktodo.txt")) {
      logOnce("worktodo.txt is not read, because this folder has worktodo-0.txt");
    }
    for (const WorkerFiles& files : workers) {
      if (!task) reading_.attempt([&] { task = takeFrom(files); });
    }
    if (task || settings_.only || folder_.poolWork().empty()) return task;
    reading_.attempt([&] {
      if (refill(workers.front())) task = takeFrom(workers.front());
    });
    return task;
  }

  // Reading needs no lock, since AutoPrimeNet only appends and renames; but its last line may be half written.
  std::optional<Task> takeFrom(const WorkerFiles& files) {
    if (std::optional<Task> rest = takePromisedRest(files)) return rest;
    const bool lockedBefore = FileLock::heldByAnotherProgram(files.work);
    std::string text = readWorkFile(files.work);
    if (!text.empty() && !text.ends_with('\n') && (lockedBefore || FileLock::heldByAnotherProgram(files.work))) {
      text.resize(text.rfind('\n') + 1);
      reading_.add(FileLock::waitingFor(files.work));
    }
    const std::optional<FoundLine> found = pick(text, files.work);
    return found ? std::optional(handOut(found->task, files)) : std::nullopt;
  }

  std::optional<FoundLine> pick(std::string_view text, const fs::path& file) {
    std::optional<FoundLine> found = picker_.pick(
        text, nameOf(file), [&](const Task& task) { return promised(task.exponent) == nullptr && canStart(task); });
    if (const auto problem = encodingProblem(text); problem && picker_.sawUnreadableLines()) {
      reading_.add(Error(Status::usage, "{} {}", nameOf(file), *problem));
    } else if (problem && logged_.insert(file.string()).second) {
      log("{} {}", nameOf(file), *problem);  // only comments are affected
    }
    return found;
  }

  // An instance that cannot run or receive what it takes must not empty the pool.
  bool refill(const WorkerFiles& files) {
    constexpr u32 mostPassedOver = 3;
    if (passedOverInARow_ >= mostPassedOver) {
      logOnce("taking no more from the pool, since line after line had to be passed over");
      return false;
    }
    const auto bringsLines = [](const JournalEntry& ticket) { return ticket.kind != JournalEntry::Kind::result; };
    if (reading_.any() || std::ranges::any_of(journal_.tickets(), bringsLines)) return false;
    const fs::path pool = folder_.poolWork();
    if (!pick(readWorkFile(pool), pool)) return false;  // an idle instance leaves the locks alone
    reading_.attempt([&] {
      journal_.promiseMove(pool, files.work, [&](std::string_view text) {
        const std::optional<FoundLine> found = pick(text, pool);
        return found ? found->line : std::string_view();
      });
    });
    deliver();
    return true;
  }

  QueueSettings settings_;
  WorkFolder folder_;
  File instanceLock_;
  Journal journal_;
  LinePicker picker_;
  std::string commandLine_;
  fs::path commandFile_;
  std::map<u32, WorkerFiles> out_;  // the exponents being worked on, and where each came from
  std::set<std::string> passedOver_, logged_;
  u32 passedOverInARow_ = 0;
  Troubles reading_, writing_, merging_;
  bool additionPending_ = false;
  bool idleLogged_ = false;
  bool tookAny_ = false;
};

WorkQueue::WorkQueue(const QueueSettings& settings) : state_(std::make_unique<State>(settings)) {}
WorkQueue::~WorkQueue() = default;

fs::path WorkQueue::logFile() const { return state_->folder().log(); }
fs::path WorkQueue::proofFolder() const { return state_->folder().proofs(); }
fs::path WorkQueue::certStartFile(u32 exponent) const { return state_->folder().certStart(exponent); }
std::optional<Task> WorkQueue::take() { return state_->take(); }
void WorkQueue::passOver(const Task& task, std::string_view why) { state_->passOver(task, why); }
void WorkQueue::finish(const Task& task, const Outcome& outcome) { state_->finish(task, outcome); }
void WorkQueue::poll() { state_->poll(); }
bool WorkQueue::wait() { return state_->wait(); }
void WorkQueue::close() { state_->close(); }

}  // namespace nightjar
