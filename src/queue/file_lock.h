// AutoPrimeNet's way of locking a file F: whoever created F.lck holds it.
//
// Its locks are empty files. Ours hold the program's name and an advisory lock from the moment they appear, so one
// that has the name but no advisory lock was left by a crash, and is cleared. Another program's is never broken.
#pragma once

#include "base/error.h"
#include "base/files.h"
#include "base/posix.h"

namespace nightjar {

class FileLock {
 public:
  // Throws an Error with Status::busy rather than wait for another program.
  explicit FileLock(const fs::path& file);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  // Clears a stale lock, and tells whether another program holds one.
  static bool heldByAnotherProgram(const fs::path& file);

  static Error waitingFor(const fs::path& file);

 private:
  bool tryCreate();

  fs::path path_;
  std::optional<File> held_;
};

}  // namespace nightjar
