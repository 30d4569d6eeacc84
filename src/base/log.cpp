#include "base/log.h"

#include <fmt/chrono.h>

#include <cstdio>
#include <mutex>
#include <string>

#include "base/error.h"
#include "base/files.h"
#include "base/posix.h"

namespace nightjar {
namespace {

struct LogState {
  std::mutex mutex;
  Console console = Console::out;
  fs::path file;
  bool fileFailing = false;
  bool liveLineShown = false;
};

// Never destroyed, because a thread that nobody waits for may log while the program exits.
LogState& logState() {
  static auto* const state = new LogState;
  return *state;
}

// A console that has gone away must not stop the work, so failures are ignored.
void putOnConsole(LogState& state, std::string text) {
  if (state.console == Console::none) return;
  if (std::exchange(state.liveLineShown, false)) text.insert(0, "\r\x1b[K");
  std::FILE* stream = state.console == Console::out ? stdout : stderr;
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
  static_cast<void>(std::fflush(stream));
}

// Opening the file for each line lets it be rotated or deleted under a run of months.
void putInFile(LogState& state, std::string_view text) {
  if (state.file.empty()) return;
  try {
    File file(state.file, File::Mode::append);
    file.write(text);
    file.close();
    state.fileFailing = false;
  } catch (const Error& error) {
    if (!std::exchange(state.fileFailing, true)) putOnConsole(state, fmt::format("{}; going on\n", error.what()));
  }
}

}  // namespace

void logLine(std::string_view line) {
  LogState& state = logState();
  const std::scoped_lock lock(state.mutex);
  const std::string text = fmt::format("{:%F %T} {}\n", fmt::localtime(std::time(nullptr)), line);
  putOnConsole(state, text);
  putInFile(state, text);
}

Log& processLog() {
  struct ProcessLog : Log {
    void write(std::string_view line) override { logLine(line); }
    void showLive(std::string_view text) override { showLiveLine(text); }
  };
  static auto* const instance = new ProcessLog;
  return *instance;
}

void openLogFile(const fs::path& path) {
  requireAppendable(path);
  LogState& state = logState();
  const std::scoped_lock lock(state.mutex);
  state.file = path;
}

void closeLogFile() {
  LogState& state = logState();
  const std::scoped_lock lock(state.mutex);
  state.file.clear();
}

Console setLogConsole(Console console) {
  LogState& state = logState();
  const std::scoped_lock lock(state.mutex);
  return std::exchange(state.console, console);
}

void showLiveLine(std::string_view text) {
  static const bool terminal = stdoutIsTerminal();
  LogState& state = logState();
  const std::scoped_lock lock(state.mutex);
  if (!terminal || state.console != Console::out) return;
  constexpr std::size_t columns = 79;  // a line that wraps could not be rewritten
  putOnConsole(state, std::string(text.substr(0, columns)));
  state.liveLineShown = !text.empty();
}

}  // namespace nightjar
