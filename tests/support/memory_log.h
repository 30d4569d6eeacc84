// A Log that keeps its lines for a test to look at.
#pragma once

#include <mutex>
#include <string>

#include "base/log.h"

namespace nightjar {

class MemoryLog : public Log {
 public:
  void write(std::string_view line) override {
    const std::scoped_lock lock(mutex_);
    text_ += fmt::format(" {}\n", line);  // the space stands for the time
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

}  // namespace nightjar
