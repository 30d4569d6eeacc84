#include "queue/journal.h"

#include <algorithm>
#include <random>
#include <set>

#include "base/text.h"
#include "gimps/result.h"
#include "gimps/work_line.h"
#include "queue/leftovers.h"

namespace nightjar {
namespace {

fs::path hiddenBeside(const fs::path& file, const JournalEntry& entry) {
  return file.parent_path() / fmt::format(".{}.{}", file.filename(), entry.id);
}

// The edit of one work file for one entry.
class StagedEdit {
 public:
  StagedEdit(WorkFile& file, JournalEntry& entry)
      : file_(file), entry_(entry), path_(hiddenBeside(file.path(), entry)) {}

  bool done() const { return entry_.staged && !pathExists(path_) && !pathExists(version1Path()); }

  // The caller saves the entry between this and commit().
  void stage(WorkEdit edit) {
    saveWorkEdit(path_, edit);
    if (entry_.staged && version1Path() != path_) removePath(version1Path());
    edit_ = std::move(edit);
    entry_.staged = true;
  }

  void commit() const { file_.applyStaged(edit_, path_); }

  // Only once the saved entry no longer says `staged`.
  void discard() const {
    for (const fs::path& path : {path_, withSuffix(path_, ".tmp"), version1Path()}) removePath(path);
  }

 private:
  // An entry of version 1 staged its file beside the target of a link.
  fs::path version1Path() const {
    std::error_code code;
    const fs::path target = fs::weakly_canonical(file_.path(), code);
    return code ? path_ : hiddenBeside(target, entry_);
  }

  WorkFile& file_;
  JournalEntry& entry_;
  fs::path path_;
  WorkEdit edit_;
};

// Appends the part of `lines` that is not yet beyond `oldSize`. A power cut may have left any beginning of them.
void appendOnce(const fs::path& path, u64 oldSize, const std::vector<std::string>& lines) {
  std::string tail;
  char last = '\n';
  if (const std::optional<File> file = File::openIfPresent(path); file && file->size() > 0) {
    const u64 size = file->size();
    if (size < oldSize) oldSize = 0;  // the user has started a new file
    tail.resize(size - oldSize);
    tail.resize(file->readAt(oldSize, tail));
    file->readAt(size - 1, {&last, 1});
  }
  std::string missing;
  for (const std::string& line : lines) {
    if (tail.find(line + '\n') == std::string::npos) missing += line + '\n';
  }
  if (last != '\n' && !missing.empty()) {
    const std::string unended = tail.substr(tail.rfind('\n') + 1);
    missing = !unended.empty() && missing.starts_with(unended) ? missing.substr(unended.size()) : '\n' + missing;
  }
  appendFile(path, missing);  // even nothing, since an earlier try may have ended before its sync
}

std::optional<std::string_view> firstTestOfWholeNumber(const WorkIndex& lines, u32 exponent) {
  for (const std::string_view line : lines.linesOf(exponent)) {
    const std::optional<Task> task = parseWorkLine(line).task;
    if (task && task->exponent == exponent && task->isTest() && task->knownFactors.empty()) return line;
  }
  return std::nullopt;
}

bool hasPrpLine(const WorkIndex& lines, u32 exponent) {
  return std::ranges::any_of(lines.linesOf(exponent), [&](std::string_view line) {
    const std::optional<Task> task = parseWorkLine(line).task;
    return task && task->exponent == exponent && task->kind == Task::Kind::prp;
  });
}

}  // namespace

Journal::Journal(WorkFolder& folder, Log& log) : folder_(folder), log_(log) {
  for (const fs::path& path : listFolder(folder.store())) {
    if (path.extension() == ".ticket") entries_.push_back(loadJournalEntry(path));
    if (path.string().ends_with(".ticket.tmp")) removePath(path);
  }
}

JournalEntry& Journal::open(JournalEntry entry) {
  const u64 serial = entries_.empty() ? 0 : parseNumber<u64>(entries_.back().id.substr(0, 9)).value_or(0) + 1;
  std::random_device random;
  entry.id = fmt::format("{:09}-{:08x}{:08x}", serial, random(), random());
  for (fs::path* path : {&entry.work, &entry.results, &entry.source}) *path = folder_.shortened(*path);
  for (std::vector<fs::path>* paths : {&entry.leftovers, &entry.kept, &entry.cancelIn}) {
    for (fs::path& path : *paths) path = folder_.shortened(path);
  }
  return entries_.emplace_back(std::move(entry));
}

void Journal::save(JournalEntry& entry) {
  createFolder(folder_.store());
  saveJournalEntry(pathOf(entry), entry);
  entry.stored = true;
}

void Journal::promiseResult(JournalEntry entry) { open(std::move(entry)); }

void Journal::promiseMerge(const fs::path& addFile, const fs::path& work) {
  const FileLock workLock(work, log_);
  const FileLock addLock(addFile, log_);
  if (!pathExists(addFile)) return;  // another instance, or AutoPrimeNet, was quicker
  JournalEntry& entry = open({.kind = JournalEntry::Kind::add, .work = work, .source = addFile});
  save(entry);
  renameFile(addFile, hiddenBeside(addFile, entry));
}

void Journal::promiseMove(const fs::path& work,
                          const std::function<std::optional<FoundLine>(const WorkIndex&)>& choose) {
  WorkFile& pool = workFile(folder_.poolWork());
  const FileLock workLock(work, log_);
  const FileLock poolLock = pool.lock();
  const std::optional<FoundLine> found = choose(pool.lines());
  if (!found) return;
  const std::string line(trim(found->line));
  WorkEdit removal = pool.planReplacing(found->line, "");
  JournalEntry& entry = open({.kind = JournalEntry::Kind::claim, .work = work, .source = pool.path(), .line = line});
  StagedEdit edit(pool, entry);
  save(entry);
  edit.stage(std::move(removal));
  save(entry);
  edit.commit();
}

std::vector<Error> Journal::deliver() {
  std::vector<Error> obstacles;
  std::set<u32> heldUp;  // the results of one exponent keep their order
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    try {
      if (!entry->stored && entry->kind == JournalEntry::Kind::result) save(*entry);
      if (!heldUp.contains(entry->exponent)) {
        carryOut(*entry);
        removePath(pathOf(*entry));
        entry = entries_.erase(entry);
        continue;
      }
    } catch (const Error& obstacle) {
      obstacles.push_back(obstacle);
      heldUp.insert(entry->exponent);
    }
    try {
      freeRest(*entry++);
    } catch (const Error& obstacle) {
      obstacles.push_back(obstacle);
    }
  }
  return obstacles;
}

void Journal::carryOut(JournalEntry& entry) {
  if (entry.kind == JournalEntry::Kind::result) {
    deliverResult(entry);
    for (const fs::path& work : entry.cancelIn) cancelTests(entry, workFile(work));
    removeLeftovers(folder_, entry.leftovers, entry.exponent, log_);
    if (!entry.kept.empty()) noteAsReported(folder_, parseWorkLine(entry.line).task.value_or(Task{}), entry.kept);
  } else if (entry.kind == JournalEntry::Kind::add) {
    deliverAddition(entry);
  } else if (entry.kind == JournalEntry::Kind::move || settleClaim(entry)) {
    deliverLines(entry, entry.line);
  }
}

// Both locks are held throughout, because AutoPrimeNet must not see a P-1 result while its line is still there.
void Journal::deliverResult(JournalEntry& entry) {
  const fs::path results = folder_.home() / entry.results;
  WorkFile& work = workFile(entry.work);
  StagedEdit edit(work, entry);
  if (edit.done()) return;
  const FileLock workLock = work.lock();
  const FileLock resultsLock(results, log_);
  const Task task = parseWorkLine(entry.line).task.value_or(Task{});
  const std::optional<FoundLine> found = findWorkLine(work.lines().linesOf(task.exponent), task);

  if (!found) {
    entry.staged = false;
    // The line has gained known factors at the last moment, and will be judged by the same squarings.
    if (task.kind == Task::Kind::prp && hasPrpLine(work.lines(), task.exponent)) entry.leftovers.clear();
  } else if (std::optional<Task> rest = parseWorkLine(entry.rest).task) {
    rest->aid = found->task.aid;
    if (rest->kind == found->task.kind) rest->doubleCheck = found->task.doubleCheck;
    edit.stage(work.planReplacing(found->line, withWork(found->line, *rest)));
  } else {
    edit.stage(work.planReplacing(found->line, ""));
  }
  if (!entry.resultsSize) {
    for (std::string& line : entry.lines) line = found && !entry.withoutAid ? withAid(line, found->task.aid) : line;
    entry.resultsSize = sizeOrZero(results);
  }
  save(entry);
  appendOnce(results, *entry.resultsSize, entry.lines);
  if (found) return edit.commit();
  edit.discard();
  log_("M{} has its result, but its line in {} has changed or gone", entry.exponent, entry.work);
}

// Repeating this does no harm, so it needs no staging.
void Journal::cancelTests(const JournalEntry& entry, WorkFile& file) {
  while (firstTestOfWholeNumber(file.read(), entry.exponent)) {
    const FileLock lock = file.lock();
    const std::optional<std::string_view> line = firstTestOfWholeNumber(file.lines(), entry.exponent);
    if (!line) return;
    const std::string shown = excerpt(workLineBody(*line));
    file.apply(
        file.planReplacing(*line, fmt::format("# M{} has the factor {}: {}", entry.exponent, entry.factor, *line)));
    log_("{} is cancelled in {}, because M{} has a factor", shown, file.name(), entry.exponent);
  }
}

// A shell that opened the file just before it was renamed may still write to it, even after it has been read.
void Journal::deliverAddition(JournalEntry& entry) {
  const fs::path taken = hiddenBeside(folder_.home() / entry.source, entry);
  while (pathExists(taken)) {
    if (isOpenForWriting(taken).value_or(false)) {
      throw Error(Status::busy, "waiting for {}, which another program is writing", entry.source);
    }
    const std::string text = readFile(taken, maxWorkFileBytes);
    if (StagedEdit(workFile(entry.work), entry).done()) {
      if (entry.addedTo.value_or(text.size()) >= text.size()) return removePath(taken);
      entry.addedFrom = entry.addedTo.value_or(0);
      entry.staged = false;
      save(entry);
    }
    if (entry.addedFrom >= text.size()) return removePath(taken);
    entry.addedTo = text.size();
    deliverLines(entry, std::string_view(text).substr(entry.addedFrom));
  }
}

void Journal::deliverLines(JournalEntry& entry, std::string_view lines) {
  WorkFile& work = workFile(entry.work);
  StagedEdit edit(work, entry);
  if (edit.done()) return;
  const FileLock lock = work.lock();
  edit.stage(work.planAppending(lines));
  save(entry);
  edit.commit();
  log_("moved {} from {} to {}", entry.kind == JournalEntry::Kind::add ? "the lines" : excerpt(lines), entry.source,
       entry.work);
}

// A claim that did not go through while the pool was locked is void: another instance may have the line by now.
bool Journal::settleClaim(JournalEntry& entry) {
  WorkFile& pool = workFile(entry.source);
  if (!pathExists(pool.path().parent_path())) throw Error(Status::disk, "the pool {} is missing", pool.path());
  const StagedEdit edit(pool, entry);
  const bool won = edit.done();
  entry.staged = false;
  if (won) entry.kind = JournalEntry::Kind::move;
  save(entry);
  edit.discard();
  return won;
}

// The rest of a line may start while the entry waits, and must then not lose its own files to a late clean-up.
void Journal::freeRest(JournalEntry& entry) {
  if (!entry.stored || entry.rest.empty() || entry.leftovers.empty()) return;
  removeLeftovers(folder_, entry.leftovers, entry.exponent, log_);
  JournalEntry freed = entry;
  freed.leftovers.clear();
  save(freed);
  entry = std::move(freed);
}

}  // namespace nightjar
