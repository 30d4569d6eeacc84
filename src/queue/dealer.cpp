#include "queue/dealer.h"

#include <algorithm>

#include "gimps/work_line.h"

namespace nightjar {

Dealer::Dealer(WorkFolder& folder, Journal& journal, std::function<void()> deliver, fs::path commandFile, Log& log)
    : folder_(folder),
      journal_(journal),
      deliver_(std::move(deliver)),
      commandFile_(std::move(commandFile)),
      log_(log) {}

std::optional<Task> Dealer::take(const Taker& taker) {
  reading_.newRound();
  Search search{taker};
  std::optional<Task> task = takeFromFiles(search);
  if (!task && !search.noRoom && folder_.findFileSets()) task = takeFromFiles(search);
  return task;
}

u32 Dealer::countWaiting(const std::function<bool(const Task&)>& counts, u32 most) {
  std::set<u32> exponents;
  for (const FileSet& files : servesFolder() ? folder_.fileSetsAndPool() : std::vector<FileSet>()) {
    folder_.workFile(files.work).lines().first([&, seen = 0U](const Task& task) mutable {
      if (!out_.contains(task.exponent) && counts(task)) exponents.insert(task.exponent);
      return ++seen >= most;
    });
  }
  return static_cast<u32>(exponents.size());
}

std::vector<mpz_class> Dealer::knownFactorsNow(const Task& task) {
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

Holds& Dealer::giveBack(const Task& task) {
  out_.erase(task.exponent);
  return holds_;
}

bool Dealer::isHeldUp() {
  holds_.keepOnly([&](const Task& task) { return isListed(task); });
  return holds_.anyWorthWaitingFor() || reading_.anyWillPass();
}

std::vector<FileSet> Dealer::ownFileSets() const {
  if (servesFolder()) return folder_.fileSets();
  return {{commandFile_, folder_.fileSets().front().results, folder_.fileSets().front().log}};
}

// Each numbered file gets a worker before any gets two. With fewer workers than files they take turns.
std::vector<FileSet> Dealer::fileSetsInTurn(const Taker& taker) const {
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

std::optional<Task> Dealer::takeFromFiles(Search& search) {
  if (servesFolder() && folder_.fileSets().front().number && pathExists(folder_.home() / "worktodo.txt")) {
    logOnce("worktodo.txt is not read, because this folder has worktodo-0.txt");
  }
  std::optional<Task> task;
  const std::vector<FileSet> sets = fileSetsInTurn(search.taker);
  for (const FileSet& files : sets) {
    if (!task && !search.noRoom) reading_.attempt([&] { task = takeFrom(files, search); });
  }
  if (task || search.noRoom || !servesFolder() || folder_.poolWork().empty()) return task;
  reading_.attempt([&] {
    if (refill(sets.front(), search)) task = takeFrom(sets.front(), search);
  });
  return task;
}

std::optional<Task> Dealer::takeFrom(const FileSet& files, Search& search) {
  std::optional<Task> task = promisedRest(files, search);
  if (!task) {
    WorkFile& file = folder_.workFile(files.work);
    if (servesFolder()) file.claim();
    if (std::optional<FoundLine> found = pick(read(file), search)) task = std::move(found->task);
  }
  if (task) out_[task->exponent] = files;
  return task;
}

// An instance that cannot run or receive what it takes must not empty the pool.
bool Dealer::refill(const FileSet& files, Search& search) {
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
  deliver_();
  return moved.has_value();
}

// Reading needs no lock, since AutoPrimeNet only appends and renames.
const WorkIndex& Dealer::read(WorkFile& file) {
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

std::optional<FoundLine> Dealer::pick(const WorkIndex& lines, Search& search) {
  std::optional<FoundLine> found =
      lines.first([&](const Task& task) { return canStart(task, search) && promised(task.exponent) == nullptr; });
  search.noRoom = found && !search.taker.hasRoomFor(found->task);
  return search.noRoom ? std::nullopt : found;
}

// The rest of a line need not wait until a lock lets the line be rewritten.
std::optional<Task> Dealer::promisedRest(const FileSet& files, Search& search) {
  for (const JournalEntry& entry : journal_.entries()) {
    if (folder_.home() / entry.work != files.work) continue;
    std::optional<Task> rest = parseWorkLine(entry.rest).task;
    if (!rest || !entry.leftovers.empty() || promised(entry.exponent) != &entry) continue;
    if (canStart(*rest, search) && search.taker.hasRoomFor(*rest)) return rest;
  }
  return std::nullopt;
}

// Must be asked about the lines in their order.
bool Dealer::canStart(const Task& task, Search& search) {
  if (task.isTest() && std::ranges::count(search.taker.awaited, task.exponent) != 0) search.testIsAwaited = true;
  if (out_.contains(task.exponent) || (task.isTest() && search.testIsAwaited)) return false;
  if (!search.taker.wants(task) || !holds_.allows(task, search.taker.card)) return false;
  if (task.kind != Task::Kind::cert || pathExists(folder_.certStart(task.exponent))) return true;
  logOnce(fmt::format("the CERT of M{} is passed over until its start file {} appears", task.exponent,
                      folder_.nameOf(folder_.certStart(task.exponent))));
  return false;
}

// The last word on an exponent that the files do not show yet.
const JournalEntry* Dealer::promised(u32 exponent) const {
  const JournalEntry* last = nullptr;
  for (const JournalEntry& entry : journal_.entries()) {
    if (entry.kind == JournalEntry::Kind::result && entry.exponent == exponent) last = &entry;
  }
  return last;
}

bool Dealer::isListed(const Task& task) {
  return promised(task.exponent) != nullptr || std::ranges::any_of(ownFileSets(), [&](const FileSet& files) {
           return findWorkLine(folder_.workFile(files.work).lines().linesOf(task.exponent), task).has_value();
         });
}

void Dealer::logOnce(const std::string& message) {
  if (logged_.insert(message).second) log_.write(message);
}

}  // namespace nightjar
