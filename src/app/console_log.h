// Time-stamped lines on the console and in the log files. Safe to call from any thread; never throws for a closed
// console or a full disk.
#pragma once

#include <mutex>
#include <optional>

#include "base/stopwatch.h"
#include "machine/machine.h"

namespace nightjar {

class ConsoleLog : public LogFiles {
 public:
  // Commands that print a table send the log out of its way.
  enum class Stream { out, error, none };
  void setStream(Stream stream);

  void setMainFile(const fs::path& file) override;
  void write(std::string_view line) override { writeTo({}, line); }
  void writeTo(const fs::path& file, std::string_view line) override;  // to the main file if `file` is empty

  // On a terminal, lines below the log that are rewritten in place.
  void showLive(std::string_view text) override;

 private:
  void putOnConsole(std::string_view text);
  void putInFile(const fs::path& path, std::string_view text);

  std::mutex mutex_;
  Stream stream_ = Stream::out;
  fs::path mainFile_;
  bool fileFailing_ = false;
  std::optional<Stopwatch> sinceFileHeld_;
  std::size_t liveLines_ = 0;
};

}  // namespace nightjar
