// Logs that keep their lines for a test to look at.
#pragma once

#include <mutex>
#include <string>

#include "base/log.h"
#include "base/system/system.h"

namespace nightjar {

class MemoryLog : public Log {
 public:
  void write(std::string_view line) override {
    const std::scoped_lock lock(mutex_);
    text_ += fmt::format(" {}\n", line);  // the space stands for the time
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    text_.clear();
  }

  std::string text() const {
    const std::scoped_lock lock(mutex_);
    return text_;
  }
  bool has(std::string_view part) const { return text().find(part) != std::string::npos; }

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

// For a child process.
class FileLog : public Log {
 public:
  explicit FileLog(fs::path path) : path_(std::move(path)) {}
  void write(std::string_view line) override { File(path_, File::Mode::append).write(fmt::format(" {}\n", line)); }

 private:
  fs::path path_;
};

// The one that the shared fixtures write to.
inline MemoryLog& testLog() {
  static MemoryLog log;
  return log;
}

// What has been written to testLog() since this was made.
class LogCapture {
 public:
  LogCapture() { log_.clear(); }

  std::string text() const { return log_.text(); }
  bool has(std::string_view part) const { return log_.has(part); }

 private:
  MemoryLog& log_ = testLog();
};

}  // namespace nightjar
