// AutoPrimeNet's way of locking a file F: whoever created F.lck holds it.
//
// Its locks are empty files. Ours hold the program's name and an advisory lock from the moment they appear, so one
// that has the name but no advisory lock was left by a crash, and is cleared. Another program's is never broken.
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/system/system.h"

namespace nightjar {

class FileLock {
 public:
  // Throws an Error with Status::busy rather than wait for another program.
  FileLock(const fs::path& file, Log& log);
  ~FileLock();
  FileLock(FileLock&& other) noexcept
      : path_(std::move(other.path_)), log_(other.log_), held_(std::exchange(other.held_, std::nullopt)) {}
  FileLock& operator=(FileLock&&) = delete;

  // Clears a stale lock, and tells whether another program holds one.
  static bool heldByAnotherProgram(const fs::path& file, Log& log);

 private:
  bool tryCreate();

  fs::path path_;
  Log& log_;
  std::optional<File> held_;
};

}  // namespace nightjar
