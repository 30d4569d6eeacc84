// What tests need from the operating system, beyond base/system. Each system has its own file in this folder.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/paths.h"
#include "base/types.h"

namespace nightjar {

extern const bool onWindows;

using Arguments = std::vector<std::string>;

struct Launch {
  fs::path folder;                                 // the working folder; the test's own if empty
  fs::path output;                                 // a file that takes both streams; the test's own if empty
  fs::path errors;                                 // a file that takes the error stream instead
  std::map<std::string, std::string> environment;  // added to the test's
  bool outputClosed = false;
};

class Process {
 public:
  static constexpr int killed = 137;  // the status after kill() or dieNow()

  Process(const fs::path& program, const Arguments& arguments, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void kill();
  void interrupt();  // as a supervisor asks a program to end
  void suspend();
  bool running() { return !reap(false); }
  int wait() { return reap(true).value_or(-1); }

 private:
  std::optional<int> reap(bool block);

  std::intptr_t id_ = 0;
  std::optional<int> status_;
};

// The rest acts on the calling process.

[[noreturn]] void dieNow();

// The ways in which the system asks a program to end. On Windows a raised one takes a moment to arrive.
std::vector<int> stopSignals();
void raiseStop(int signal);

// Calls `hook` before each sync of a file or a folder. If it returns false, the sync fails as on a full disk.
void beforeEachSync(std::function<bool()> hook);

// The same before each call that reads, writes, syncs, renames or makes a file or a folder, or asks for the free space.
// On Windows it sees neither of the last two.
void beforeEachFileCall(std::function<bool(bool needsSpace)> hook);

void setEnvironmentVariable(const char* name, const std::optional<std::string>& value);  // nullopt removes it

// Writes past this size fail, and on Linux in the processes started meanwhile too. nullopt lifts the limit.
void limitFileSize(std::optional<u64> bytes);

// Runs `meanwhile` with the file open in the way of a virus scanner or an editor. On Windows that keeps all others out.
void whileHeldOpen(const fs::path& file, const std::function<void()>& meanwhile);

}  // namespace nightjar
