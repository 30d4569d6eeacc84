// Time-stamped lines for the user, on the console and in the log file. Safe to call from any thread; never throws for
// a closed console or a full disk.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string_view>
#include <utility>

namespace nightjar {

// Where one part of the program sends its lines. `app` owns the console and the file, and hands each part a Log, so
// that the lines of several cards can be told apart. A Log outlives all that were given it.
class Log {
 public:
  virtual ~Log() = default;

  virtual void write(std::string_view line) = 0;

  // On a terminal, this part's line that is rewritten in place. Empty text removes it.
  virtual void showLive(std::string_view /*text*/) {}

  template <class... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }
};

// TRANSITIONAL, with all below: for callers that have not been given a Log yet.
Log& processLog();

void logLine(std::string_view line);

template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
  logLine(fmt::format(format, std::forward<Args>(args)...));
}

// From now on lines are appended to this file too. Throws an Error with Status::disk if that cannot be done.
void openLogFile(const std::filesystem::path& path);
void closeLogFile();

// Commands that print a table send the log out of its way.
enum class Console { out, error, none };
Console setLogConsole(Console console);  // returns the one before

// On a terminal, a line that is rewritten in place until the next log line. Empty text removes it.
void showLiveLine(std::string_view text);

}  // namespace nightjar
