#include "app/console_log.h"

#include <fmt/chrono.h>

#include <cstdio>

#include "base/error.h"
#include "base/system/system.h"
#include "base/text.h"

namespace nightjar {

void ConsoleLog::setStream(Stream stream) {
  const std::scoped_lock lock(mutex_);
  if (liveLines_ != 0) putOnConsole("");
  stream_ = stream;
}

void ConsoleLog::setMainFile(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  mainFile_ = file;
}

void ConsoleLog::writeTo(const fs::path& file, std::string_view line) {
  const std::scoped_lock lock(mutex_);
  const std::string text = fmt::format("{:%F %T} {}\n", localTime(std::time(nullptr)), line);
  putOnConsole(text);
  putInFile(file.empty() ? mainFile_ : file, text);
}

// A line that wraps or scrolls away could not be rewritten, so the terminal is told not to wrap these, and
// they keep within the height of the smallest usual window.
void ConsoleLog::showLive(std::string_view text) {
  constexpr std::size_t rows = 23;
  static const bool terminal = stdoutIsTerminal();
  const std::scoped_lock lock(mutex_);
  if (!terminal || stream_ != Stream::out) return;
  std::vector<std::string_view> lines = splitLines(text);
  if (lines.size() > rows) {
    lines.resize(rows);
    lines.back() = "-status shows the other jobs";
  }
  std::string shown;
  for (const std::string_view line : lines) shown += fmt::format("{}{}", shown.empty() ? "" : "\n", trim(line));
  putOnConsole(shown.empty() ? "" : fmt::format("\x1b[?7l{}\x1b[?7h", shown));
  liveLines_ = lines.size();
}

// A console that has gone away must not stop the work, so failures are ignored.
void ConsoleLog::putOnConsole(std::string_view text) {
  if (stream_ == Stream::none) return;
  std::string bytes;
  for (; liveLines_ > 0; --liveLines_) bytes += liveLines_ > 1 ? "\r\x1b[K\x1b[A" : "\r\x1b[K";  // erase, and go up
  bytes += text;
  std::FILE* stream = stream_ == Stream::out ? stdout : stderr;
  static_cast<void>(std::fwrite(bytes.data(), 1, bytes.size(), stream));
  static_cast<void>(std::fflush(stream));
}

// Opening the file for each line lets it be rotated or deleted under a run of months.
void ConsoleLog::putInFile(const fs::path& path, std::string_view text) {
  constexpr double pauseSeconds = 300;  // each try at a file that another program holds makes the jobs wait
  if (path.empty() || (sinceFileHeld_ && sinceFileHeld_->seconds() < pauseSeconds)) return;
  try {
    File file(path, File::Mode::append);
    file.write(text);
    file.close();
    fileFailing_ = false;
  } catch (const Error& error) {
    if (error.fileIsHeld()) sinceFileHeld_.emplace();
    if (!std::exchange(fileFailing_, true)) putOnConsole(fmt::format("{}; going on\n", error.what()));
  }
}

}  // namespace nightjar
