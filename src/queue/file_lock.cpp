#include "queue/file_lock.h"

#include <thread>

namespace nightjar {
namespace {

constexpr std::string_view lockMark = "nightjar\n";

fs::path lockPathOf(const fs::path& file) { return withSuffix(file, ".lck"); }

bool hasLockMark(const File& lock) {
  std::string text(lockMark.size() + 1, '\0');
  text.resize(lock.readAt(0, text));
  return text == lockMark;
}

}  // namespace

bool FileLock::heldByAnotherProgram(const fs::path& file, Log& log) {
  const fs::path path = lockPathOf(file);
  std::optional<File> lock = File::openIfPresent(path);
  if (!lock) return false;
  if (!hasLockMark(*lock)) return true;
  lock = File::openIfPresent(path, true);
  if (lock && hasLockMark(*lock) && lock->tryLock() && lock->isNamed(path)) {
    removePath(path);
    log("cleared {}, which an earlier run left behind", path);
  }
  return false;
}

FileLock::FileLock(const fs::path& file, Log& log) : path_(lockPathOf(file)), log_(log) {
  // Other instances on the same pool hold a lock only for moments.
  for (int attempt = 0; attempt < 50 && !heldByAnotherProgram(file, log); ++attempt) {
    if (tryCreate()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw Error(Status::busy, "waiting for {}, which another program holds; if none is running, delete it", path_);
}

// The mark is synced before the lock gets its name: after a power cut an empty one would pass for another program's.
bool FileLock::tryCreate() {
  const fs::path draftPath = path_.parent_path() / fmt::format(".{}.new", path_.filename());
  File draft(draftPath, File::Mode::append);
  if (!draft.tryLock() || !draft.isNamed(draftPath)) return false;
  draft.truncate(0);
  draft.write(lockMark);
  draft.sync();
  if (!renameIfAbsent(draftPath, path_)) {
    removePath(draftPath);
    return false;
  }
  held_ = std::move(draft);
  return true;
}

FileLock::~FileLock() {
  try {
    if (held_ && held_->isNamed(path_)) removePath(path_);
  } catch (const Error& error) {
    log_.write(error.what());  // it is now a stale lock, which the next use clears
  }
}

}  // namespace nightjar
