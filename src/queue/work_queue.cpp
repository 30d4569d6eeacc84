#include "queue/work_queue.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "gimps/work_line.h"
#include "queue/holds.h"
#include "queue/journal.h"
#include "queue/leftovers.h"
#include "queue/obstacles.h"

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

fs::file_time_type lastChange(const fs::path& path) {
  return stampOf(path).value_or(FileStamp{.time = fs::file_time_type::min()}).time;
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
        journal_(folder_, log) {
    if (!settings.only) {
      for (const FileSet& files : folder_.fileSets()) folder_.workFile(files.work).claim();
      return;
    }
    // A job from the command line gets a work file of its own, so that its parts too are each reported once.
    commandLine_ = formatWorkLine(*settings.only) + '\n';
    commandFile_ = folder_.store() / fmt::format("job-{}.txt", toHex(Hash::md5().add(commandLine_).digest()));
    if (!pathExists(commandFile_)) replaceFile(commandFile_, commandLine_);
  }

  const WorkFolder& folder() const { return folder_; }
  const FileSet& sourceOf(const Task& task) const { return out_.at(task.exponent); }

  std::optional<Task> take(const Taker& taker) {
    poll();
    reading_.newRound();
    Search search{taker};
    std::optional<Task> task = takeFromFiles(search);
    if (!task && !search.noRoom && folder_.findFileSets()) task = takeFromFiles(search);
    if (!task) return task;
    idleLogged_ = false;
    tookAny_ = true;
    // A work line cannot say that a field was not given.
    return formatWorkLine(*task) + '\n' == commandLine_ ? settings_.only : task;
  }

  u32 countWaiting(const std::function<bool(const Task&)>& counts, u32 most) {
    std::set<u32> exponents;
    for (const FileSet& files : settings_.only ? std::vector<FileSet>() : folder_.fileSetsAndPool()) {
      folder_.workFile(files.work).lines().first([&, seen = 0U](const Task& task) mutable {
        if (!out_.contains(task.exponent) && counts(task)) exponents.insert(task.exponent);
        return ++seen >= most;
      });
    }
    return static_cast<u32>(exponents.size());
  }

  void prepare(const Task& task) { moveReportedAside(folder_, task, log_); }

  std::vector<mpz_class> knownFactorsNow(const Task& task) {
    WorkFile& file = folder_.workFile(sourceOf(task).work);
    reading_.attempt([&] { file.read(); });
    const std::vector<std::string_view> lines = file.lines().linesOf(task.exponent);
    if (findWorkLine(lines, task)) return task.knownFactors;
    for (const std::string_view line : lines) {
      const std::optional<Task> now = parseWorkLine(line).task;
      if (now && now->exponent == task.exponent && now->kind == task.kind) return now->knownFactors;
    }
    return task.knownFactors;
  }

  void finish(const Task& task, const Outcome& outcome, const std::string& device) {
    const FileSet files = sourceOf(task);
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
    giveBack(task).noteFinished(task);
    poll();
  }

  Holds& giveBack(const Task& task) {
    out_.erase(task.exponent);
    return holds_;
  }

  void poll() {
    writing_.newRound();
    merging_.newRound();
    additionPending_ = false;
    deliver();
    if (sinceSearch_.seconds() > 1) {
      sinceSearch_ = {};
      folder_.findFileSets();
    }
    for (const FileSet& files : folder_.fileSetsAndPool()) writing_.attempt([&] { tend(files); });
    sweep(false);
  }

  bool mayBringWork() {
    holds_.keepOnly([&](const Task& task) { return isListed(task); });
    if (!idleLogged_) sweep(true);
    const bool unstored = !std::ranges::all_of(journal_.entries(), &JournalEntry::stored);
    const bool heldUp = additionPending_ || unstored || holds_.anyWorthWaitingFor() || writing_.anyWillPass() ||
                        merging_.anyWillPass() || reading_.anyWillPass();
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
    reading_.throwIfAnyLasts();
    merging_.throwIfAnyLasts();
    return !holds_.anyPostponed();
  }

 private:
  // One call of take().
  struct Search {
    const Taker& taker;
    bool testIsAwaited = false;
    bool noRoom = false;
  };

  std::string whyIdle() const {
    const fs::path work = folder_.poolWork().empty() ? folder_.fileSets().front().work : folder_.poolWork();
    if (folder_.fileSets().size() > 1) return "no work that can run is left in any work file";
    return pathExists(work) ? "no work that can run is left in " + folder_.nameOf(work)
                            : fmt::format("there is no file {}", work);
  }

  void logOnce(const std::string& message) {
    if (logged_.insert(message).second) log_.write(message);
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
  void tend(const FileSet& files) {
    FileLock::heldByAnotherProgram(files.work, log_);
    if (!files.results.empty()) FileLock::heldByAnotherProgram(files.results, log_);
    for (const fs::path& addition : files.additions) {
      merging_.attempt([&] {
        FileLock::heldByAnotherProgram(addition, log_);
        if (!settings_.only) merge(addition, files.work);
      });
    }
  }

  // A file that is being copied or typed into place must not be taken half written.
  void merge(const fs::path& addition, const fs::path& work) {
    if (!pathExists(addition)) return;
    const u64 size = sizeOrZero(addition);
    if (isOpenForWriting(addition).value_or(false) || (size != 0 && !isOlderThan(lastChange(addition), 0.5))) {
      additionPending_ = true;
      return;
    }
    if (size == 0) return;
    WorkFile& file = folder_.workFile(work);
    file.read();
    if (!file.hasRoomFor(size)) {
      throw Error(Status::usage, "{} waits until its lines fit into {}, whose limit is {} bytes",
                  folder_.nameOf(addition), folder_.nameOf(work), maxWorkFileBytes);
    }
    if (const auto problem = encodingProblem(readFileIfPresent(addition, maxWorkFileBytes).value_or(""))) {
      throw Error(Status::usage, "{} {}", folder_.nameOf(addition), *problem);
    }
    journal_.promiseMerge(addition, work);
    deliver();
  }

  // The last word on an exponent that the files do not show yet.
  const JournalEntry* promised(u32 exponent) const {
    const JournalEntry* last = nullptr;
    for (const JournalEntry& entry : journal_.entries()) {
      if (entry.kind == JournalEntry::Kind::result && entry.exponent == exponent) last = &entry;
    }
    return last;
  }

  bool isListed(const Task& task) {
    return promised(task.exponent) != nullptr || std::ranges::any_of(ownFileSets(), [&](const FileSet& files) {
             return findWorkLine(folder_.workFile(files.work).lines().linesOf(task.exponent), task).has_value();
           });
  }

  // Must be asked about the lines in their order.
  bool canStart(const Task& task, Search& search) {
    if (task.isTest() && std::ranges::count(search.taker.awaited, task.exponent) != 0) search.testIsAwaited = true;
    if (out_.contains(task.exponent) || (task.isTest() && search.testIsAwaited)) return false;
    if (!search.taker.wants(task) || !holds_.allows(task, search.taker.card)) return false;
    if (task.kind != Task::Kind::cert || pathExists(folder_.certStart(task.exponent))) return true;
    logOnce(fmt::format("the CERT of M{} is passed over until its start file {} appears", task.exponent,
                        folder_.nameOf(folder_.certStart(task.exponent))));
    return false;
  }

  std::optional<FoundLine> pick(const WorkIndex& lines, Search& search) {
    std::optional<FoundLine> found =
        lines.first([&](const Task& task) { return canStart(task, search) && promised(task.exponent) == nullptr; });
    search.noRoom = found && !search.taker.hasRoomFor(found->task);
    return search.noRoom ? std::nullopt : found;
  }

  // The rest of a line need not wait until a lock lets the line be rewritten.
  std::optional<Task> promisedRest(const FileSet& files, Search& search) {
    for (const JournalEntry& entry : journal_.entries()) {
      if (folder_.home() / entry.work != files.work) continue;
      std::optional<Task> rest = parseWorkLine(entry.rest).task;
      if (!rest || !entry.leftovers.empty() || promised(entry.exponent) != &entry) continue;
      if (canStart(*rest, search) && search.taker.hasRoomFor(*rest)) return rest;
    }
    return std::nullopt;
  }

  std::vector<FileSet> ownFileSets() const {
    if (!settings_.only) return folder_.fileSets();
    return {{commandFile_, folder_.fileSets().front().results, folder_.fileSets().front().log}};
  }

  // Each numbered file gets a worker before any gets two. With fewer workers than files they take turns.
  std::vector<FileSet> fileSetsInTurn(const Taker& taker) const {
    std::vector<FileSet> sets = ownFileSets();
    const bool oneEach = sets.size() <= taker.cards;
    std::ranges::stable_sort(sets, {}, [&](const FileSet& files) {
      const auto running = std::ranges::count_if(out_, [&](const auto& each) {
        return each.second.work == files.work && std::ranges::count(taker.awaited, each.first) == 0;
      });
      return std::tuple(oneEach && files.number != taker.card, running, lastChange(files.results));
    });
    return sets;
  }

  std::optional<Task> takeFromFiles(Search& search) {
    if (!settings_.only && folder_.fileSets().front().number && pathExists(folder_.home() / "worktodo.txt")) {
      logOnce("worktodo.txt is not read, because this folder has worktodo-0.txt");
    }
    std::optional<Task> task;
    const std::vector<FileSet> sets = fileSetsInTurn(search.taker);
    for (const FileSet& files : sets) {
      if (!task && !search.noRoom) reading_.attempt([&] { task = takeFrom(files, search); });
    }
    if (task || search.noRoom || settings_.only || folder_.poolWork().empty()) return task;
    reading_.attempt([&] {
      if (refill(sets.front(), search)) task = takeFrom(sets.front(), search);
    });
    return task;
  }

  std::optional<Task> takeFrom(const FileSet& files, Search& search) {
    std::optional<Task> task = promisedRest(files, search);
    if (!task) {
      WorkFile& file = folder_.workFile(files.work);
      if (!settings_.only) file.claim();
      if (std::optional<FoundLine> found = pick(read(file), search)) task = std::move(found->task);
    }
    if (task) out_[task->exponent] = files;
    return task;
  }

  // Reading needs no lock, since AutoPrimeNet only appends and renames.
  const WorkIndex& read(WorkFile& file) {
    const WorkIndex& lines = file.read();
    if (!lines.unendedLine().empty()) {
      reading_.add(Error(Status::busy, "waiting to see whether the last line of {} is whole", file.name()));
    }
    if (const auto& problem = lines.encodingProblem(); problem && lines.hasUnreadableLines()) {
      reading_.add(Error(Status::usage, "{} {}", file.name(), *problem));
    } else if (problem && logged_.insert(file.name()).second) {
      log_("{} {}", file.name(), *problem);  // only comments are affected
    }
    return lines;
  }

  // An instance that cannot run or receive what it takes must not empty the pool.
  bool refill(const FileSet& files, Search& search) {
    if (holds_.lineAfterLineFails(search.taker.card)) {
      logOnce("taking no more from the pool, since line after line had to be passed over");
      return false;
    }
    const auto bringsLines = [](const JournalEntry& entry) { return entry.kind != JournalEntry::Kind::result; };
    if (reading_.any() || std::ranges::any_of(journal_.entries(), bringsLines)) return false;
    WorkFile& pool = folder_.workFile(folder_.poolWork());
    if (!pick(read(pool), search)) return false;  // an idle instance leaves the locks alone
    std::optional<FoundLine> moved;
    reading_.attempt(
        [&] { journal_.promiseMove(files.work, [&](const WorkIndex& lines) { return moved = pick(lines, search); }); });
    deliver();
    return moved.has_value();
  }

  QueueSettings settings_;
  Log& log_;
  WorkFolder folder_;
  File instanceLock_;
  Journal journal_;
  Holds holds_{log_};
  std::string commandLine_;
  fs::path commandFile_;
  std::map<u32, FileSet> out_;  // the exponents being worked on, and where each came from
  std::set<std::string> logged_;
  Obstacles reading_{log_}, writing_{log_}, merging_{log_};
  Stopwatch sinceSearch_;
  bool additionPending_ = false;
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
fs::path WorkQueue::logFileOf(const Task& task) const { return locked()->sourceOf(task).log; }
fs::path WorkQueue::proofFolder() const { return locked()->folder().proofs(); }
fs::path WorkQueue::certStartFile(u32 exponent) const { return locked()->folder().certStart(exponent); }
std::optional<Task> WorkQueue::take(const Taker& taker) { return locked()->take(taker); }
u32 WorkQueue::countWaiting(const std::function<bool(const Task&)>& counts, u32 most) {
  return locked()->countWaiting(counts, most);
}
void WorkQueue::prepare(const Task& task) { locked()->prepare(task); }
std::vector<mpz_class> WorkQueue::knownFactorsNow(const Task& task) { return locked()->knownFactorsNow(task); }
void WorkQueue::finish(const Task& task, const Outcome& outcome, const std::string& device) {
  locked()->finish(task, outcome, device);
}
void WorkQueue::passOver(const Task& task, std::string_view why, std::optional<u32> card) {
  locked()->giveBack(task).passOver(task, why, card);
}
void WorkQueue::postpone(const Task& task, const Error& why) { locked()->giveBack(task).postpone(task, why); }
void WorkQueue::release(const Task& task) { locked()->giveBack(task); }
void WorkQueue::poll() { locked()->poll(); }
bool WorkQueue::mayBringWork() { return locked()->mayBringWork(); }
bool WorkQueue::close(bool cutShort) { return locked()->close(cutShort); }

bool folderIsInUse(const WorkFolder& folder) {
  std::optional<File> lock = File::openIfPresent(folder.store() / "lock");
  return lock && !lock->tryLock();
}

}  // namespace nightjar
