#include "queue/journal.h"

#include <random>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "gimps/result.h"
#include "gimps/work_line.h"
#include "gimps/work_text.h"
#include "queue/file_lock.h"

namespace nightjar {
namespace {

fs::path hiddenBeside(const fs::path& file, const JournalEntry& ticket) {
  return file.parent_path() / fmt::format(".{}.{}", file.filename().string(), ticket.id);
}

// The rewriting of one work file for one ticket. A symbolic link stays a link, and the file keeps its permissions.
class Rewrite {
 public:
  Rewrite(const fs::path& file, JournalEntry& ticket) : ticket_(ticket) {
    std::error_code code;
    file_ = fs::weakly_canonical(file, code);
    if (code) file_ = file;
    staged_ = hiddenBeside(file_, ticket);
  }

  bool done() const { return ticket_.staged && !pathExists(staged_); }

  const std::string& read() { return before_ = readWorkFile(file_); }

  // The caller saves the ticket between this and commit().
  void stage(std::string_view text) {
    replaceFile(staged_, text);
    std::error_code code;  // the file may be new, and some disks have no permissions
    const fs::perms permissions = fs::status(file_, code).permissions();
    if (!code) fs::permissions(staged_, permissions, code);
    ticket_.staged = true;
  }

  // Editors and shells take no lock, so the file is checked again at the last moment.
  void commit() const {
    if (readWorkFile(file_) != before_)
      throw Error(Status::busy, "waiting for {}, which is being edited", file_.string());
    renameFile(staged_, file_);
  }

  // Only once the saved ticket no longer says `staged`.
  void discard() const {
    removePath(staged_);
    removePath(staged_.string() + ".tmp");
  }

 private:
  JournalEntry& ticket_;
  fs::path file_, staged_;
  std::string before_;
};

u64 sizeOrZero(const fs::path& path) {
  const std::optional<File> file = File::openIfPresent(path);
  return file ? file->size() : 0;
}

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

// The exponent's own folders above a file that is gone, such as 127/proof and 127, or ll-127.
void removeEmptyFolders(const fs::path& file, u32 exponent) {
  const auto isOwn = [&](const fs::path& folder) { return folder.string().ends_with(std::to_string(exponent)); };
  std::error_code notEmpty;
  for (fs::path folder = file.parent_path(); isOwn(folder) || isOwn(folder.parent_path());
       folder = folder.parent_path()) {
    if (fs::is_directory(fs::symlink_status(folder, notEmpty)) && !fs::remove(folder, notEmpty)) return;
  }
}

}  // namespace

fs::path relativeIfInside(const fs::path& path, const fs::path& folder) {
  fs::path relative = path.lexically_relative(folder);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

std::string readWorkFile(const fs::path& path) { return readFileIfPresent(path, maxWorkFileBytes).value_or(""); }

Journal::Journal(fs::path home, fs::path store) : home_(std::move(home)), store_(std::move(store)) {
  for (const fs::path& path : listFolder(store_)) {
    if (path.extension() == ".ticket") tickets_.push_back(loadTicket(path));
    if (path.string().ends_with(".ticket.tmp")) removePath(path);
  }
}

JournalEntry& Journal::open(JournalEntry ticket) {
  const u64 serial = tickets_.empty() ? 0 : parseNumber<u64>(tickets_.back().id.substr(0, 9)).value_or(0) + 1;
  std::random_device random;
  ticket.id = fmt::format("{:09}-{:08x}{:08x}", serial, random(), random());
  for (fs::path* path : {&ticket.work, &ticket.results, &ticket.source}) *path = relativeIfInside(*path, home_);
  for (fs::path& path : ticket.leftovers) path = relativeIfInside(path, home_);
  return tickets_.emplace_back(std::move(ticket));
}

void Journal::save(JournalEntry& ticket) {
  createFolder(store_);
  saveTicket(pathOf(ticket), ticket);
  ticket.stored = true;
}

void Journal::promiseResult(JournalEntry ticket) { open(std::move(ticket)); }

void Journal::promiseMerge(const fs::path& addFile, const fs::path& work) {
  const FileLock workLock(work);
  const FileLock addLock(addFile);
  if (!pathExists(addFile)) return;  // another instance, or AutoPrimeNet, was quicker
  JournalEntry& ticket = open({.kind = JournalEntry::Kind::add, .work = work, .source = addFile});
  save(ticket);
  renameFile(addFile, hiddenBeside(addFile, ticket));
}

void Journal::promiseMove(const fs::path& pool, const fs::path& work,
                          const std::function<std::string_view(std::string_view)>& choose) {
  const FileLock workLock(work);
  const FileLock poolLock(pool);
  JournalEntry& ticket = open({.kind = JournalEntry::Kind::claim, .work = work, .source = pool});
  Rewrite rewrite(pool, ticket);
  const std::string& text = rewrite.read();
  const std::string_view line = choose(text);
  if (line.empty()) return;
  ticket.line = trim(line);
  save(ticket);
  rewrite.stage(withoutLine(text, line));
  save(ticket);
  rewrite.commit();
}

std::vector<Error> Journal::deliver() {
  std::vector<Error> troubles;
  std::set<u32> heldUp;  // the results of one exponent keep their order
  for (auto ticket = tickets_.begin(); ticket != tickets_.end();) {
    try {
      if (!ticket->stored && ticket->kind == JournalEntry::Kind::result) save(*ticket);
      if (!heldUp.contains(ticket->exponent)) {
        carryOut(*ticket);
        removePath(pathOf(*ticket));
        ticket = tickets_.erase(ticket);
        continue;
      }
    } catch (const Error& trouble) {
      troubles.push_back(trouble);
      heldUp.insert(ticket->exponent);
    }
    try {
      freeRest(*ticket++);
    } catch (const Error& trouble) {
      troubles.push_back(trouble);
    }
  }
  return troubles;
}

void Journal::carryOut(JournalEntry& ticket) {
  if (ticket.kind == JournalEntry::Kind::result) {
    deliverResult(ticket);
    removeLeftovers(ticket);
  } else if (ticket.kind == JournalEntry::Kind::add) {
    const fs::path taken = hiddenBeside(home_ / ticket.source, ticket);
    if (pathExists(taken)) deliverLines(ticket, readWorkFile(taken));
    removePath(taken);
  } else if (ticket.kind == JournalEntry::Kind::move || settleClaim(ticket)) {
    deliverLines(ticket, ticket.line);
  }
}

// Both locks are held throughout, because AutoPrimeNet must not see a P-1 result while its line is still there.
void Journal::deliverResult(JournalEntry& ticket) {
  const fs::path work = home_ / ticket.work;
  const fs::path results = home_ / ticket.results;
  Rewrite rewrite(work, ticket);
  if (rewrite.done()) return;
  const FileLock workLock(work);
  const FileLock resultsLock(results);
  const std::string& text = rewrite.read();
  const std::optional<FoundLine> found = findWorkLine(text, parseWorkLine(ticket.line).task.value_or(Task{}));

  if (!found) {
    ticket.staged = false;
  } else if (std::optional<Task> rest = parseWorkLine(ticket.rest).task) {
    rest->aid = found->task.aid;
    if (rest->kind == found->task.kind) rest->doubleCheck = found->task.doubleCheck;
    rewrite.stage(withLineReplaced(text, found->line, *rest));
  } else {
    rewrite.stage(withoutLine(text, found->line));
  }
  if (!ticket.resultsSize) {
    for (std::string& line : ticket.lines) line = found ? withAid(line, found->task.aid) : line;
    ticket.resultsSize = sizeOrZero(results);
  }
  save(ticket);
  appendOnce(results, *ticket.resultsSize, ticket.lines);
  if (found) return rewrite.commit();
  rewrite.discard();
  log("M{} has its result, but its line in {} has changed or gone", ticket.exponent, ticket.work.string());
}

void Journal::deliverLines(JournalEntry& ticket, std::string_view lines) {
  const fs::path work = home_ / ticket.work;
  Rewrite rewrite(work, ticket);
  if (rewrite.done()) return;
  const FileLock lock(work);
  const std::string& text = rewrite.read();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(Status::usage, "cannot add lines to {}, which is UTF-16; save it as UTF-8", ticket.work.string());
  }
  rewrite.stage(withLinesAppended(text, lines));
  save(ticket);
  rewrite.commit();
  log("moved {} from {} to {}", ticket.kind == JournalEntry::Kind::add ? "the lines" : excerpt(lines),
      ticket.source.string(), ticket.work.string());
}

// A claim that did not go through while the pool was locked is void: another instance may have the line by now.
bool Journal::settleClaim(JournalEntry& ticket) {
  const fs::path pool = home_ / ticket.source;
  if (!pathExists(pool.parent_path())) throw Error(Status::disk, "the pool {} is missing", pool.string());
  const Rewrite rewrite(pool, ticket);
  const bool won = rewrite.done();
  ticket.staged = false;
  if (won) ticket.kind = JournalEntry::Kind::move;
  save(ticket);
  rewrite.discard();
  return won;
}

void Journal::removeLeftovers(JournalEntry& ticket) {
  for (const fs::path& leftover : ticket.leftovers) {
    try {
      if (!leftover.empty() && leftover != ".") removePath(home_ / leftover);
    } catch (const Error& error) {
      logLine(error.what());  // litter is no reason to hold up the queue
    }
    removeEmptyFolders(home_ / leftover, ticket.exponent);
  }
}

// The rest of a line may start while the ticket waits, and must then not lose its own files to a late clean-up.
void Journal::freeRest(JournalEntry& ticket) {
  if (!ticket.stored || ticket.rest.empty() || ticket.leftovers.empty()) return;
  removeLeftovers(ticket);
  JournalEntry freed = ticket;
  freed.leftovers.clear();
  save(freed);
  ticket = std::move(freed);
}

}  // namespace nightjar
