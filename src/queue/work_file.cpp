#include "queue/work_file.h"

#include <algorithm>

#include "base/text.h"
#include "gimps/work_line.h"

namespace nightjar {
namespace {

constexpr double coarsestFileTime = 2;  // seconds, on FAT

bool fillerFits(std::size_t room, std::size_t used) { return room == used || room >= used + shortestFiller; }

std::string bytesAt(const std::optional<File>& file, const WorkEdit& edit) {
  std::string bytes(edit.before.size(), '\0');
  bytes.resize(file ? file->readAt(edit.offset, bytes) : 0);
  return bytes;
}

}  // namespace

u64 sizeOrZero(const fs::path& path) {
  const std::optional<File> file = File::openIfPresent(path);
  return file ? file->size() : 0;
}

fs::file_time_type lastChange(const fs::path& path) {
  return stampOf(path).value_or(FileStamp{.time = fs::file_time_type::min()}).time;
}

// A network disk's clock may be ahead of ours.
bool isOlderThan(fs::file_time_type changed, double seconds) {
  return std::chrono::abs(fs::file_time_type::clock::now() - changed) > std::chrono::duration<double>(seconds);
}

WorkFile::WorkFile(fs::path path, std::string name, bool smallestFirst, Log& log)
    : path_(std::move(path)),
      editPath_(path_.parent_path() / fmt::format(".{}.edit", path_.filename())),
      name_(std::move(name)),
      log_(log),
      index_(name_, smallestFirst, log) {}

void WorkFile::claim() {
  claims_ = true;
  if (!claim_) renewClaim();
}

// An editor may have put a new file in the place of the one that was claimed.
void WorkFile::renewClaim() {
  if (!claims_ || !pathExists(path_)) return;
  if (std::shared_ptr<void> fresh = tryClaimFile(path_)) claim_ = std::move(fresh);
  if (!claim_) throw Error(Status::busy, "another nightjar already works through {}; to share work, use -pool", name_);
}

const WorkIndex& WorkFile::read() {
  if (pathExists(editPath_)) {
    const FileLock held = lock();
  }
  refresh();
  return index_;
}

FileLock WorkFile::lock() {
  FileLock held(path_, log_);
  if (pathExists(editPath_)) complete(loadWorkEdit(editPath_));
  if (!claims_) stamp_.reset();  // another instance's edit may change neither its size nor its time
  refresh();
  return held;
}

FileStamp WorkFile::stampOnDisk() const { return stampOf(path_).value_or(FileStamp{}); }

void WorkFile::refresh() {
  const FileStamp stamp = stampOnDisk();
  if (stamp_ != stamp || (stampMayLie_ && sinceRead_.seconds() > coarsestFileTime)) {
    renewClaim();
    std::string text = readFileIfPresent(path_, maxWorkFileBytes).value_or("");
    if (text != index_.text()) {
      changedByOthers_ = stamp.time;
      index_.assign(std::move(text));
      if (index_.unendedLine() != wholeUnendedLine_) wholeUnendedLine_.clear();
    }
    stamp_ = stamp;
    stampMayLie_ = !isOlderThan(stamp.time, coarsestFileTime);
    sinceRead_ = {};
  }
  if (!firstUnendedLine_) firstUnendedLine_ = index_.unendedLine();
  if (index_.unendedLine().empty() || !unendedLineIsWhole()) return;
  wholeUnendedLine_ = index_.unendedLine();
  index_.acceptUnendedLine();
}

// Editors often leave the last line without an ending, and so does a writer that is half-way through it. One that
// appears during a run is given longer, since nobody is waiting at the prompt then.
bool WorkFile::unendedLineIsWhole() const {
  const std::string_view line = index_.unendedLine();
  if (line == wholeUnendedLine_) return true;
  return isOlderThan(changedByOthers_, line == firstUnendedLine_ ? 0.5 : 10) &&
         !isOpenForWriting(path_).value_or(false) && !FileLock::heldByAnotherProgram(path_, log_);
}

bool WorkFile::othersHaveFinished() const {
  const std::optional<bool> writing = isOpenForWriting(path_);
  return index_.unendedLine().empty() && (writing ? !*writing : isOlderThan(changedByOthers_, 1));
}

// A sweep costs time by the file's length. So a long file gets one after an eighth of its lines, or after a time that
// grows with the length.
bool WorkFile::sweepIsDue() const {
  const std::size_t size = index_.text().size();
  return size <= 16384 || index_.fillerBytes() >= size / 8 ||
         sinceSweep_.seconds() > std::max(10.0, static_cast<double>(size) / 50'000);
}

Error WorkFile::beingWritten() const {
  return {Status::busy, "waiting for {}, which another program is writing", name_};
}

// The margin is for line endings and filler.
bool WorkFile::hasRoomFor(u64 bytes) const {
  return index_.text().size() - index_.fillerBytes() + bytes + 16 <= maxWorkFileBytes;
}

WorkEdit WorkFile::planReplacing(std::string_view line, std::string replacement) {
  // AutoPrimeNet appends without looking for a last newline.
  if (!endsLine(replacement)) replacement += lineEndingOf(index_.text());
  return plan(static_cast<std::size_t>(line.data() - index_.text().data()), std::string(line), replacement);
}

WorkEdit WorkFile::planAppending(std::string_view lines) {
  const std::string& text = index_.text();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(Status::usage, "cannot add lines to {}, which is UTF-16; save it as UTF-8", name_);
  }
  std::string ended(lines.substr(lines.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
  if (!endsLine(ended)) ended += lineEndingOf(text + ended);
  if (!hasRoomFor(lines.size())) {
    throw Error(Status::usage, "{} has no room for more lines yet; its limit is {} bytes", name_, maxWorkFileBytes);
  }
  if (text != byteOrderMark && !endsLine(text)) grow(shortestFiller);
  return plan(index_.text().size(), "", ended);
}

WorkEdit WorkFile::plan(std::size_t offset, const std::string& line, const std::string& replacement) {
  const bool fits = fillerFits(line.size(), replacement.size());
  if ((!fits || sweepIsDue()) && othersHaveFinished()) return checked(planMoving(offset, line, replacement));
  if (!fits) throw beingWritten();
  return checked({offset, line, replacement + filler(line.size() - replacement.size()), line, replacement});
}

WorkEdit WorkFile::checked(WorkEdit edit) {
  if (bytesAt(File::openIfPresent(path_), edit) == edit.before) return edit;
  stamp_.reset();
  throw beingWritten();
}

// Rewrites all from the first filler or change to the end, where the filler gathers.
WorkEdit WorkFile::planMoving(std::size_t offset, const std::string& line, const std::string& replacement) {
  for (;;) {
    const std::string_view text = index_.text();
    const std::size_t from = std::min(offset, index_.firstFiller());
    std::string after = withoutFiller(text.substr(from, offset - from)) + replacement +
                        withoutFiller(text.substr(offset + line.size()));
    const std::size_t kept = after.size();
    if (!endsLine(after)) after += lineEndingOf(text);
    const std::size_t room = text.size() - from;
    if (fillerFits(room, after.size())) {
      after += filler(room - after.size());
      sinceSweep_ = {};
      return {from, std::string(text.substr(from)), std::move(after), line, replacement, room - kept};
    }
    grow(after.size() - std::min(room, after.size()) + shortestFiller);
  }
}

// The filler is appended as a shell would do it, so it falls between the lines of any writer that has just begun.
void WorkFile::grow(std::size_t bytes) {
  const std::string before = index_.text();
  const bool ended = before == byteOrderMark || endsLine(before);
  const std::string added = std::string(ended ? "" : lineEndingOf(before)) + filler(bytes);
  if (!othersHaveFinished() || stampOnDisk().size != before.size()) throw beingWritten();
  File file(path_, File::Mode::append);
  file.write(added);
  file.sync();
  file.close();
  if (before.empty()) syncFolder(path_.parent_path());
  index_.assign(before + added);
  stamp_.reset();
  refresh();
  if (!index_.text().starts_with(before + added) || !index_.unendedLine().empty()) throw beingWritten();
}

void WorkFile::apply(const WorkEdit& edit) {
  saveWorkEdit(editPath_, edit);
  complete(edit);
}

void WorkFile::applyStaged(const WorkEdit& edit, const fs::path& staged) {
  renameFile(staged, editPath_);
  complete(edit);
}

void WorkFile::complete(const WorkEdit& edit) {
  const bool indexIsCurrent = std::exchange(stamp_, std::nullopt) == stampOnDisk();
  std::optional<File> file = File::openIfPresent(path_, true);
  if (edit.line == wholeUnendedLine_) wholeUnendedLine_.clear();
  if (!file || !edit.appliesTo(bytesAt(file, edit))) {
    file.reset();
    return redo(edit);
  }
  file->writeAt(edit.offset, edit.after);
  const FileStamp written = stampOnDisk();
  file->sync();
  file->close();
  removePath(editPath_);
  if (!indexIsCurrent || written.size != index_.text().size()) return;
  index_.overwrite(edit.offset, edit.after);
  stamp_ = written;
  if (!std::exchange(stampMayLie_, true)) sinceRead_ = {};
  if (edit.spareBytes != 0) cutOff(edit);
}

// Someone rewrote the file between the edit's plan and its end, so its meaning is carried out on the new text.
void WorkFile::redo(const WorkEdit& edit) {
  refresh();
  const std::optional<Task> task = parseWorkLine(edit.line).task;
  const std::optional<FoundLine> found = task ? findWorkLine(index_.linesOf(task->exponent), *task) : std::nullopt;
  const std::optional<Task> rest = parseWorkLine(edit.replacement).task;
  if (found && found->task != rest) return apply(planReplacing(found->line, edit.replacement));
  if (!task && index_.text().find(trim(edit.replacement)) == std::string::npos) {
    return apply(planAppending(edit.replacement));
  }
  removePath(editPath_);
}

// The lease keeps a shell from appending between the look at the size and the cut. Filler that stays is swept later.
void WorkFile::cutOff(const WorkEdit& edit) {
  const u64 end = edit.offset + edit.after.size();
  if (end != index_.text().size() || !othersHaveFinished()) return;
  claim_.reset();
  cutRefused_ = true;
  if (std::optional<File> file = File::openIfPresent(path_, true);
      file && file->tryLease() && stampOnDisk() == stamp_) {
    cutRefused_ = false;
    file->truncate(end - edit.spareBytes);
    stamp_ = stampOnDisk();
    file->close();
    index_.assign(index_.text().substr(0, end - edit.spareBytes));
  }
  renewClaim();
}

void WorkFile::sweep(bool evenIfNotDue) {
  if (read().fillerBytes() == 0) return;
  const bool due = sweepIsDue() && (!cutRefused_ || sinceSweep_.seconds() > 2);
  if (!(evenIfNotDue || due) || !othersHaveFinished()) return;
  if (FileLock::heldByAnotherProgram(path_, log_)) return;
  const FileLock held = lock();
  if (index_.fillerBytes() == 0 || !othersHaveFinished()) return;
  const WorkEdit edit = checked(planMoving(index_.firstFiller(), "", ""));
  if (edit.after == edit.before) return cutOff(edit);
  apply(edit);
}

}  // namespace nightjar
