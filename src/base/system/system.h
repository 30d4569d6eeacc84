// All that differs between Linux and Windows, each of which has its own file in this folder.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/paths.h"
#include "base/stop.h"
#include "base/types.h"

namespace nightjar {

// Files. Every failure is an Error with Status::disk that names the file and the cause.
//
// On Windows a program that has a file open can keep others from opening, renaming or removing it. These calls wait
// some seconds for it to let go. Our own open files hinder nobody, except that nothing can be renamed over one.

class File {
 public:
  enum class Mode {
    read,
    overwrite,  // created or emptied
    append,     // created if missing
    update,     // created if missing; for reading, and writing anywhere
  };

  File(fs::path path, Mode mode);
  static std::optional<File> openIfPresent(const fs::path& path, bool writable = false);

  File(File&& other) noexcept : path_(std::move(other.path_)), handle_(std::exchange(other.handle_, {})) {}
  File& operator=(File&& other) noexcept {
    std::swap(path_, other.path_);
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File();

  u64 size() const;
  std::size_t readAt(u64 offset, std::span<char> to) const;  // short only at the end of the file
  void write(std::string_view bytes);                        // after the last write
  void writeAt(u64 offset, std::string_view bytes);          // not for Mode::append
  void truncate(u64 size);
  void sync();
  void close();  // unlike the destructor, reports a failure

  // An exclusive advisory lock, which ends when the file is closed or the process dies. NFS wants a writable file.
  bool tryLock();

  // For a file open to update: false while another program has it open. Once true, no other can open it to write until
  // it is closed; on Linux they wait, and on Windows they are refused. Where the disk cannot tell, always true.
  bool tryLease();

  bool isNamed(const fs::path& path) const;

 private:
  struct Handle {
    std::intptr_t value = -1;
  };
  File(fs::path path, Handle handle) : path_(std::move(path)), handle_(handle) {}

  fs::path path_;
  Handle handle_;
};

// Empty if the file is missing or cannot be examined. With MinGW, std::filesystem gives whole seconds and stale sizes.
struct FileStamp {
  u64 size = 0;
  fs::file_time_type time;  // of the last write
  bool operator==(const FileStamp&) const = default;
};
std::optional<FileStamp> stampOf(const fs::path& path);

// Throws an Error with Status::usage for a kind of path that std::filesystem would mangle on this system.
void requireSupportedPath(const fs::path& path);

// Whether any program has the file open to write, this one included. Empty where the disk cannot tell.
std::optional<bool> isOpenForWriting(const fs::path& path);

// Marks an existing file as taken, by whatever name, link or mount it is reached, until the mark is dropped or the
// process dies. Null if it is taken already. A mark hinders no other program, but may make tryLease() fail.
std::shared_ptr<void> tryClaimFile(const fs::path& path);

// Makes the creations, renames and removals in a folder survive a power cut. The next three leave that to it.
void syncFolder(const fs::path& folder);
void renameReplacing(const fs::path& from, const fs::path& to);
bool renameIfAbsent(const fs::path& from, const fs::path& to);  // false if `to` exists
bool removeTree(const fs::path& path);                          // false if there was nothing

// The process. These are for `app`.

// The first call of main. Returns the arguments as UTF-8, without the program's name.
std::vector<std::string> startProgram(int argc, char** argv);

// The last call of main. A window that was opened for this program alone would vanish with what it shows, so it stays
// until Enter is pressed: after a failure, and after a start without arguments, which is a double click.
void endProgram(bool failed);

// From now on Ctrl-C, and whatever else asks a program to end, only requests `stop`, which must never be destroyed. A
// closed pipe or a file size limit fails the write instead of killing the process.
void catchStopSignals(Stop& stop);

// True for a terminal that takes UTF-8 and ANSI codes.
bool stdoutIsTerminal();

// While one lives, a desktop does not go to sleep for lack of input. It must end on the thread that made it.
class KeepAwake {
 public:
  KeepAwake() { demand(true); }
  ~KeepAwake() { demand(false); }
  KeepAwake(const KeepAwake&) = delete;
  KeepAwake& operator=(const KeepAwake&) = delete;

 private:
  static void demand(bool awake);
};

// Surroundings.

std::optional<std::string> environmentVariable(const char* name);
std::vector<u32> graphicsVendors();      // PCI's number for the maker of each card, where cards may lack a driver
extern const bool driversIncludeOpenCl;  // a card's usual driver needs no further package or permission
std::tm localTime(std::time_t time);
fs::path programFile();
fs::path userCacheFolder();  // shared by all programs; empty if the user has none

// For sleeps of under 16 ms, to which Windows would round std::this_thread::sleep_for up.
void sleepBriefly(std::chrono::nanoseconds time);

// Shared libraries that may be absent, loaded at run time and never unloaded.

class SharedLibrary {
 public:
  explicit SharedLibrary(const fs::path& file);  // a bare name is searched for as the system does

  // False if the library or the function is missing.
  template <class Function>
  bool find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(address(name));
    return function != nullptr;
  }

 private:
  void* address(const char* name) const;

  void* handle_;
};

fs::path openClLibrary();
fs::path cudaDriverLibrary();
fs::path nvrtcLibrary(int major);
fs::path nvrtcBuiltinsLibrary(int major, int minor);
std::vector<fs::path> nvrtcFolders();  // the first is empty, for the system's own search

}  // namespace nightjar
