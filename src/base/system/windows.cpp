// For Windows 10 of 2019 and later, where the program's manifest makes UTF-8 the code page.
#include "base/system/system.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <atomic>
#include <codecvt>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/stopwatch.h"

namespace nightjar {
namespace {

// For the calls that fill a buffer and return how much of it they used. Empty after a failure.
template <class Call>
std::wstring wideText(Call call) {
  constexpr DWORD longest = 32768;
  std::wstring text(longest, L'\0');
  text.resize(call(text.data(), longest));
  return text;
}

// Files

constexpr DWORD shareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD readAndWrite = GENERIC_READ | GENERIC_WRITE;
constexpr std::size_t mostPerCall = 16 * mebibyte;  // network disks refuse much larger transfers

HANDLE native(auto handle) { return reinterpret_cast<HANDLE>(handle.value); }

std::intptr_t number(HANDLE handle) { return reinterpret_cast<std::intptr_t>(handle); }

bool isHeld(DWORD cause) {
  return cause == ERROR_SHARING_VIOLATION || cause == ERROR_LOCK_VIOLATION || cause == ERROR_USER_MAPPED_FILE;
}

[[noreturn]] void failCall(std::string_view action, const fs::path& path, DWORD cause = GetLastError()) {
  std::string text = std::system_category().message(static_cast<int>(cause));
  text.erase(text.find_last_not_of(".\r\n ") + 1);
  Error error(Status::disk, "cannot {} {}: {}", action, path, text);
  if (isHeld(cause)) error.noteFileIsHeld();
  throw error;
}

bool isMissing(DWORD cause) { return cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND; }

bool hasAttribute(const fs::path& path, DWORD attributes) {
  const DWORD all = GetFileAttributesW(path.c_str());
  return all != INVALID_FILE_ATTRIBUTES && (all & attributes) != 0;
}

// Access is also denied to a file that is open while it is to be replaced, or that waits to be closed to disappear.
bool mayPass(DWORD cause, const fs::path& path) {
  if (cause == ERROR_ACCESS_DENIED) return !hasAttribute(path, FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY);
  return isHeld(cause) || cause == ERROR_DELETE_PENDING || cause == ERROR_DIR_NOT_EMPTY;
}

// Repeats a call while another program is in its way. Returns the cause of the last failure, or 0.
template <class Call>
DWORD patiently(const fs::path& path, Call call) {
  constexpr double patienceSeconds = 10;
  const Stopwatch watch;
  for (DWORD pause = 1;; pause = std::min<DWORD>(2 * pause, 100)) {
    if (call()) return 0;
    const DWORD cause = GetLastError();
    if (!mayPass(cause, path) || watch.seconds() > patienceSeconds) return cause;
    Sleep(pause);
  }
}

HANDLE openOnce(const fs::path& path, DWORD access, DWORD creation, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  return CreateFileW(path.c_str(), access, shareAll, nullptr, creation, flags, nullptr);
}

// A missing file gives INVALID_HANDLE_VALUE if it is `optional`.
HANDLE openFile(const fs::path& path, DWORD access, DWORD creation, bool optional = false) {
  HANDLE handle = INVALID_HANDLE_VALUE;
  const DWORD cause =
      patiently(path, [&] { return (handle = openOnce(path, access, creation)) != INVALID_HANDLE_VALUE; });
  if (cause == 0 || (optional && isMissing(cause))) return handle;
  const char* action = access == GENERIC_READ ? "read" : "write";
  if (hasAttribute(path, FILE_ATTRIBUTE_DIRECTORY)) {
    throw Error(Status::disk, "cannot {} {}: Is a directory", action, path);
  }
  failCall(action, path, cause);
}

OVERLAPPED at(u64 offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

constexpr u64 endOfFile = ~u64{0};  // as an offset to write at

// Some kinds of file, such as NUL or a folder on a network disk, have nothing to sync.
bool flush(HANDLE handle) {
  if (FlushFileBuffers(handle) != 0) return true;
  const DWORD cause = GetLastError();
  return cause == ERROR_INVALID_FUNCTION || cause == ERROR_INVALID_HANDLE || cause == ERROR_NOT_SUPPORTED ||
         cause == ERROR_INVALID_PARAMETER || cause == ERROR_ACCESS_DENIED;
}

// The same under each of a file's names.
struct Identity {
  u64 volume;
  std::string file;
};

// ReFS needs the first form, and FAT has only the second.
std::optional<Identity> identityOf(HANDLE handle) {
  if (FILE_ID_INFO file{}; GetFileInformationByHandleEx(handle, FileIdInfo, &file, sizeof file) != 0) {
    return Identity{file.VolumeSerialNumber, fmt::format("{:02x}", fmt::join(file.FileId.Identifier, ""))};
  }
  BY_HANDLE_FILE_INFORMATION file{};
  if (GetFileInformationByHandle(handle, &file) == 0) return std::nullopt;
  return Identity{file.dwVolumeSerialNumber, fmt::format("{:x}-{:x}", file.nFileIndexHigh, file.nFileIndexLow)};
}

DWORD moveFile(const fs::path& from, const fs::path& to, DWORD flags) {
  return patiently(to, [&] { return MoveFileExW(from.c_str(), to.c_str(), flags | MOVEFILE_WRITE_THROUGH) != 0; });
}

}  // namespace

File::File(fs::path path, Mode mode)
    : path_(std::move(path)),
      handle_{number(mode == Mode::read ? openFile(path_, GENERIC_READ, OPEN_EXISTING)
                                        : openFile(path_, readAndWrite, OPEN_ALWAYS))} {
  if (mode != Mode::overwrite) return;
  try {
    if (size() != 0) truncate(0);  // CREATE_ALWAYS would refuse a hidden file
  } catch (const Error&) {
    close();
    throw;
  }
}

std::optional<File> File::openIfPresent(const fs::path& path, bool writable) {
  HANDLE handle = openFile(path, writable ? readAndWrite : GENERIC_READ, OPEN_EXISTING, true);
  if (handle == INVALID_HANDLE_VALUE) return std::nullopt;
  return File(path, Handle{number(handle)});
}

File::~File() {
  if (native(handle_) != INVALID_HANDLE_VALUE) CloseHandle(native(handle_));
}

u64 File::size() const {
  LARGE_INTEGER size{};
  if (GetFileType(native(handle_)) == FILE_TYPE_CHAR) return 0;
  if (GetFileSizeEx(native(handle_), &size) == 0) failCall("examine", path_);
  return static_cast<u64>(size.QuadPart);
}

std::size_t File::readAt(u64 offset, std::span<char> to) const {
  std::size_t done = 0;
  for (DWORD count = 1; done < to.size() && count != 0; done += count) {
    const DWORD cause = patiently(path_, [&] {
      OVERLAPPED place = at(offset + done);
      const auto wanted = static_cast<DWORD>(std::min(to.size() - done, mostPerCall));
      return ReadFile(native(handle_), &to[done], wanted, &count, &place) != 0;
    });
    if (cause == ERROR_HANDLE_EOF) break;
    if (cause != 0) failCall("read", path_, cause);
  }
  return done;
}

void File::write(std::string_view bytes) { writeAt(endOfFile, bytes); }

void File::writeAt(u64 offset, std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    const DWORD cause = patiently(path_, [&] {
      OVERLAPPED place = at(offset);
      const auto given = static_cast<DWORD>(std::min(bytes.size(), mostPerCall));
      return WriteFile(native(handle_), bytes.data(), given, &count, &place) != 0;
    });
    if (cause != 0) failCall("write", path_, cause);
    if (offset != endOfFile) offset += count;
  }
}

void File::truncate(u64 size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  const DWORD cause = patiently(
      path_, [&] { return SetFileInformationByHandle(native(handle_), FileEndOfFileInfo, &end, sizeof end) != 0; });
  if (cause != 0) failCall("cut", path_, cause);
}

void File::sync() {
  if (!flush(native(handle_))) failCall("sync", path_);
}

void File::close() {
  if (CloseHandle(native(std::exchange(handle_, {}))) == 0) failCall("close", path_);
}

// A lock keeps others from the bytes that it covers, so it covers one that no file has.
bool File::tryLock() {
  OVERLAPPED place = at(u64{1} << 62);
  if (LockFileEx(native(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != 0) {
    return true;
  }
  if (GetLastError() != ERROR_LOCK_VIOLATION) failCall("lock", path_);
  return false;
}

// Whom a handle shares with is fixed when it is opened, and our own would be in the way of a stricter one. A handle
// without any access is in nobody's way, and holds on to the file in between.
bool File::tryLease() {
  const File anchor(path_, Handle{number(ReOpenFile(native(handle_), 0, shareAll, 0))});
  if (native(anchor.handle_) == INVALID_HANDLE_VALUE) failCall("write", path_);
  close();
  const auto reopen = [&](DWORD sharing) {
    handle_.value = number(ReOpenFile(native(anchor.handle_), readAndWrite, sharing, 0));
    return native(handle_) != INVALID_HANDLE_VALUE;
  };
  if (reopen(FILE_SHARE_READ)) return true;
  if (const DWORD cause = patiently(path_, [&] { return reopen(shareAll); })) failCall("write", path_, cause);
  return false;
}

bool File::isNamed(const fs::path& path) const {
  const File other(path, Handle{number(openOnce(path, 0, OPEN_EXISTING))});
  const std::optional<Identity> opened = identityOf(native(handle_));
  const std::optional<Identity> named = identityOf(native(other.handle_));
  return opened && named && opened->file == named->file;  // Wine forgets the volume of a file that was renamed
}

std::optional<FileStamp> stampOf(const fs::path& path) {
  using Ticks = std::chrono::duration<i64, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::sys_days firstTick = std::chrono::year(1601) / 1 / 1;
  HANDLE handle = openOnce(path, 0, OPEN_EXISTING);
  if (handle == INVALID_HANDLE_VALUE) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION file{};
  const bool known = GetFileInformationByHandle(handle, &file) != 0;
  CloseHandle(handle);
  if (!known) return std::nullopt;
  const Ticks ticks(i64{file.ftLastWriteTime.dwHighDateTime} << 32 | file.ftLastWriteTime.dwLowDateTime);
  return FileStamp{u64{file.nFileSizeHigh} << 32 | file.nFileSizeLow,
                   std::chrono::file_clock::from_sys(firstTick + ticks)};
}

void requireSupportedPath(const fs::path& path) {
  const std::wstring whole =
      wideText([&](wchar_t* text, DWORD size) { return GetFullPathNameW(path.c_str(), size, text, nullptr); });
  if (!whole.starts_with(LR"(\\)")) return;
  throw Error(Status::usage, "{} has no drive letter; give it one with \"Map network drive\" or net use",
              fs::path(whole));
}

std::optional<bool> isOpenForWriting(const fs::path& path) {
  HANDLE handle =
      CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING, 0, nullptr);
  const DWORD cause = GetLastError();
  if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  if (handle != INVALID_HANDLE_VALUE || isMissing(cause)) return false;
  return cause == ERROR_SHARING_VIOLATION ? std::optional(true) : std::nullopt;
}

// The mark is a named object, since to keep the file open would stop editors from saving it.
std::shared_ptr<void> tryClaimFile(const fs::path& path) {
  HANDLE file = openOnce(path, 0, OPEN_EXISTING);
  const std::optional<Identity> identity = file != INVALID_HANDLE_VALUE ? identityOf(file) : std::nullopt;
  const DWORD cause = GetLastError();
  if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
  if (!identity) failCall("read", path, cause);
  HANDLE mark =
      CreateMutexA(nullptr, FALSE, fmt::format("Global\\nightjar-{:x}-{}", identity->volume, identity->file).c_str());
  if (mark == nullptr) return nullptr;  // another user has made it
  const bool taken = GetLastError() == ERROR_ALREADY_EXISTS;
  const std::shared_ptr<void> held(mark, CloseHandle);
  return taken ? nullptr : held;
}

// Not every disk lets a folder be opened for this. There, renames are still written through.
void syncFolder(const fs::path& folder) {
  HANDLE handle = openOnce(folder.empty() ? "." : folder, GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (handle == INVALID_HANDLE_VALUE) return;
  const DWORD cause = flush(handle) ? 0 : GetLastError();
  CloseHandle(handle);
  if (cause != 0) failCall("sync", folder, cause);
}

void renameReplacing(const fs::path& from, const fs::path& to) {
  if (const DWORD cause = moveFile(from, to, MOVEFILE_REPLACE_EXISTING)) {
    failCall(fmt::format("rename {} to", from), to, cause);
  }
}

bool renameIfAbsent(const fs::path& from, const fs::path& to) {
  const DWORD cause = moveFile(from, to, 0);
  if (cause != 0 && cause != ERROR_ALREADY_EXISTS && cause != ERROR_FILE_EXISTS) failCall("create", to, cause);
  return cause == 0;
}

// A link to a folder is removed, not followed.
bool removeTree(const fs::path& path) {
  const bool folder = hasAttribute(path, FILE_ATTRIBUTE_DIRECTORY);
  if (folder && !hasAttribute(path, FILE_ATTRIBUTE_REPARSE_POINT)) {
    std::error_code showsBelow;
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(path, showsBelow), {})) removeTree(entry);
  }
  if (hasAttribute(path, FILE_ATTRIBUTE_READONLY)) SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_NORMAL);
  const DWORD cause = patiently(path, [&] { return (folder ? RemoveDirectoryW : DeleteFileW)(path.c_str()) != 0; });
  if (cause != 0 && !isMissing(cause)) failCall("remove", path, cause);
  return cause == 0;
}

// The process

namespace {

std::atomic<Stop*> signalledStop;
std::atomic<bool> askedToEnd;
std::atomic<bool> workEnded;
bool startedBare = false;

bool hasOwnConsole() {
  DWORD process = 0;
  return GetConsoleProcessList(&process, 1) == 1;
}

// Changes the console for as long as it lives, since the shell goes on using it.
class ConsoleMode {
 public:
  ConsoleMode(DWORD stream, DWORD set, DWORD cleared) : handle_(GetStdHandle(stream)) {
    changed_ = GetConsoleMode(handle_, &before_) != 0 && SetConsoleMode(handle_, (before_ | set) & ~cleared) != 0;
  }
  ~ConsoleMode() {
    if (changed_) SetConsoleMode(handle_, before_);
  }

 private:
  HANDLE handle_;
  DWORD before_ = 0;
  bool changed_;
};

// With "quick edit", a stray click in the window would halt the program at its next line of output.
struct ConsoleSettings {
  ConsoleSettings() { SetConsoleOutputCP(CP_UTF8); }
  ~ConsoleSettings() { SetConsoleOutputCP(codePageBefore); }

  UINT codePageBefore = GetConsoleOutputCP();
  ConsoleMode output{STD_OUTPUT_HANDLE, ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING, 0};
  ConsoleMode input{STD_INPUT_HANDLE, ENABLE_EXTENDED_FLAGS, ENABLE_QUICK_EDIT_MODE};
};
std::optional<ConsoleSettings> consoleSettings;

// Explorer starts a program in its own folder, but "Run as administrator" and the Task Scheduler in that of Windows.
void leaveSystemFolder() {
  const std::wstring system = wideText(GetSystemDirectoryW);
  const std::wstring current = wideText([](wchar_t* text, DWORD size) { return GetCurrentDirectoryW(size, text); });
  if (lstrcmpiW(system.c_str(), current.c_str()) == 0) SetCurrentDirectoryW(programFile().parent_path().c_str());
}

void requestStop() {
  askedToEnd = true;
  signalledStop.load()->request();
}

// When the window closes or the session ends, the process is killed as soon as its handler returns.
void stopAndWait() {
  requestStop();
  while (!workEnded) Sleep(10);
}

BOOL WINAPI onConsoleEvent(DWORD event) {
  if (workEnded) return FALSE;
  event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? requestStop() : stopAndWait();
  return TRUE;
}

LRESULT CALLBACK onWindowMessage(HWND window, UINT message, WPARAM word, LPARAM parameter) {
  switch (message) {
    case WM_QUERYENDSESSION:
      ShutdownBlockReasonCreate(window, L"nightjar is saving its work");  // lifts the limit of 5 seconds
      return TRUE;
    case WM_ENDSESSION:
      if (word != FALSE) stopAndWait();  // else another program has called the end off
      ShutdownBlockReasonDestroy(window);
      return 0;
    case WM_CLOSE: requestStop(); return 0;  // from taskkill
    default: return DefWindowProcW(window, message, word, parameter);
  }
}

// A console program that has loaded user32.dll, as GPU drivers do, hears of a log-off or shut-down only through a
// window.
void serveHiddenWindow(std::promise<void> created) {
  WNDCLASSW kind{};
  kind.lpfnWndProc = onWindowMessage;
  kind.hInstance = GetModuleHandleW(nullptr);
  kind.lpszClassName = L"nightjar";
  RegisterClassW(&kind);
  CreateWindowW(kind.lpszClassName, L"nightjar", 0, 0, 0, 0, 0, nullptr, nullptr, kind.hInstance, nullptr);
  created.set_value();
  for (MSG message{}; GetMessageW(&message, nullptr, 0, 0) > 0;) DispatchMessageW(&message);
}

}  // namespace

std::vector<std::string> startProgram(int argc, char** argv) {
  SetErrorMode(SEM_FAILCRITICALERRORS);  // no dialog about a missing disk or library
  SetDllDirectoryW(L"");                 // no library from the working folder
  consoleSettings.emplace();
  for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  std::setvbuf(stdout, nullptr, _IOFBF, BUFSIZ);  // a console would get a byte at a time
  if (hasOwnConsole()) leaveSystemFolder();
  startedBare = argc <= 1;
  return {argv + std::min(argc, 1), argv + argc};
}

void endProgram(bool failed) {
  std::fflush(stdout);
  consoleSettings.reset();
  workEnded = true;
  DWORD mode = 0;
  const bool watched = hasOwnConsole() && IsWindowVisible(GetConsoleWindow()) != 0 &&
                       GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
  if (!watched || !(failed || (startedBare && !askedToEnd))) return;
  std::fputs("Press Enter to close this window.\n", stderr);
  FlushConsoleInputBuffer(GetStdHandle(STD_INPUT_HANDLE));
  std::getchar();
}

void catchStopSignals(Stop& stop) {
  if (signalledStop.exchange(&stop) != nullptr) return;
  SetConsoleCtrlHandler(onConsoleEvent, TRUE);
  constexpr DWORD firstAmongPrograms = 0x3FF;  // before the console, whose end would leave only 5 seconds
  SetProcessShutdownParameters(firstAmongPrograms, 0);
  std::promise<void> created;
  const std::future<void> ready = created.get_future();
  std::thread(serveHiddenWindow, std::move(created)).detach();
  ready.wait();
}

bool stdoutIsTerminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0 &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void KeepAwake::demand(bool awake) { SetThreadExecutionState(ES_CONTINUOUS | (awake ? ES_SYSTEM_REQUIRED : 0)); }

// Surroundings

std::optional<std::string> environmentVariable(const char* name) {
  const std::wstring value =
      wideText([&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(fs::path(name).c_str(), text, size); });
  return value.empty() ? std::nullopt : std::optional(fs::path(value).string());
}

// An adapter's ID reads like PCI\VEN_10DE&DEV_2684.
std::vector<u32> graphicsVendors() {
  std::vector<u32> vendors;
  DISPLAY_DEVICEA adapter{.cb = sizeof adapter};
  for (DWORD index = 0; EnumDisplayDevicesA(nullptr, index, &adapter, 0) != 0; ++index) {
    u32 vendor = 0;
    const bool found = std::sscanf(adapter.DeviceID, "PCI\\VEN_%4x", &vendor) == 1;
    if (found && std::ranges::count(vendors, vendor) == 0) vendors.push_back(vendor);  // it is listed for each output
  }
  return vendors;
}

const bool driversIncludeOpenCl = true;

std::tm localTime(std::time_t time) {
  std::tm parts{};
  localtime_s(&parts, &time);
  return parts;
}

fs::path programFile() {
  return wideText([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

fs::path userCacheFolder() { return environmentVariable("LOCALAPPDATA").value_or(""); }

void sleepBriefly(std::chrono::nanoseconds time) {
  constexpr DWORD highResolution = 2;  // older MinGW headers lack its name
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, highResolution, TIMER_ALL_ACCESS);
  LARGE_INTEGER due{};
  due.QuadPart = -(time.count() / 100);  // from now, in units of 100 ns
  if (SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE) != 0) WaitForSingleObject(timer, INFINITE);
  CloseHandle(timer);
}

// Shared libraries

// With this flag, a library that is named by its path finds the ones it needs beside itself.
SharedLibrary::SharedLibrary(const fs::path& file)
    : handle_(LoadLibraryExW(fs::path(file).make_preferred().c_str(), nullptr,
                             file.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0)) {}

void* SharedLibrary::address(const char* name) const {
  return handle_ != nullptr ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name)) : nullptr;
}

fs::path openClLibrary() { return "OpenCL.dll"; }

fs::path cudaDriverLibrary() { return "nvcuda.dll"; }

fs::path nvrtcLibrary(int major) { return fmt::format("nvrtc64_{}0_0.dll", major); }

fs::path nvrtcBuiltinsLibrary(int major, int minor) { return fmt::format("nvrtc-builtins64_{}{}.dll", major, minor); }

// The system's own search begins in the program's folder. CUDA 13 moved its libraries from bin to bin/x64.
std::vector<fs::path> nvrtcFolders() {
  const std::optional<fs::path> toolkit = environmentVariable("CUDA_PATH");
  if (!toolkit) return {""};
  return {"", *toolkit / "bin" / "x64", *toolkit / "bin"};
}

}  // namespace nightjar

// Before GCC 13, fs::path writes narrow text as UTF-8 but may read it a byte to a character. cmake/Libraries.cmake has
// the linker call this in place of the culprit, std::codecvt<wchar_t, char, std::mbstate_t>::do_in.
#if __GNUC__ < 13 && !defined(__clang__)
extern "C" std::codecvt_base::result __wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_(
    const void* /*facet*/, std::mbstate_t& state, const char* from, const char* fromEnd, const char*& fromNext,
    wchar_t* to, wchar_t* toEnd, wchar_t*& toNext) {
  return std::codecvt_utf8_utf16<wchar_t>().in(state, from, fromEnd, fromNext, to, toEnd, toNext);
}
#endif
