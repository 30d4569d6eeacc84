#include "support/system/system.h"

#include <windows.h>

#include <cstdlib>
#include <memory>
#include <regex>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "base/system/system.h"

namespace nightjar {
namespace {

std::function<bool()> syncHook;
std::function<bool(bool)> fileCallHook;
std::optional<u64> fileSizeLimit;

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

HANDLE handleOf(std::intptr_t id) { return reinterpret_cast<HANDLE>(id); }

template <class Function>
Function* systemFunction(const char* library, const char* name) {
  Function* function = nullptr;
  SharedLibrary(library).find(function, name);
  return function;
}

// Backslashes are special only before a quote, the closing one included.
std::string inQuotes(const std::string& word) {
  const std::string escaped = std::regex_replace(word, std::regex(R"re((\\*)")re"), R"($1$1\")");
  return '"' + std::regex_replace(escaped, std::regex(R"((\\+)$)"), "$1$1") + '"';
}

OwnedHandle inheritableFile(const fs::path& file) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  return {CreateFileW(file.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &inherited,
                      CREATE_ALWAYS, 0, nullptr),
          CloseHandle};
}

// Posts to the hidden window with which a process catches requests to end.
void postToProcess(DWORD process, UINT message) {
  for (HWND window = nullptr; (window = FindWindowExW(nullptr, window, L"nightjar", nullptr)) != nullptr;) {
    DWORD owner = 0;
    GetWindowThreadProcessId(window, &owner);
    if (owner == process) SendNotifyMessageW(window, message, TRUE, 0);
  }
}

BOOL failWith(DWORD cause) {
  SetLastError(cause);
  return FALSE;
}

bool refused(bool needsSpace) { return fileCallHook && !fileCallHook(needsSpace); }

BOOL WINAPI hookedFlush(HANDLE file) {
  static auto* const flush = systemFunction<decltype(FlushFileBuffers)>("kernel32.dll", "FlushFileBuffers");
  return refused(true) || (syncHook && !syncHook()) ? failWith(ERROR_DISK_FULL) : flush(file);
}

BOOL WINAPI hookedRead(HANDLE file, void* to, DWORD size, DWORD* count, OVERLAPPED* place) {
  static auto* const read = systemFunction<decltype(ReadFile)>("kernel32.dll", "ReadFile");
  return refused(false) ? failWith(ERROR_CRC) : read(file, to, size, count, place);
}

// Windows appends in one step. Wine asks for the size and then writes there, so that two appends can overwrite each
// other; here the processes of a test take turns.
BOOL WINAPI hookedWrite(HANDLE file, const void* from, DWORD size, DWORD* count, OVERLAPPED* place) {
  static auto* const write = systemFunction<decltype(WriteFile)>("kernel32.dll", "WriteFile");
  static HANDLE turn = CreateMutexW(nullptr, FALSE, L"nightjar-test-writes");
  if (refused(true)) return failWith(ERROR_DISK_FULL);
  if (LARGE_INTEGER end{}; fileSizeLimit && GetFileSizeEx(file, &end) != 0) {
    if (std::cmp_greater_equal(end.QuadPart, *fileSizeLimit)) return failWith(ERROR_DISK_FULL);
    size = static_cast<DWORD>(std::min<u64>(size, *fileSizeLimit - static_cast<u64>(end.QuadPart)));
  }
  WaitForSingleObject(turn, INFINITE);
  const std::unique_ptr<void, decltype(&ReleaseMutex)> taken(turn, ReleaseMutex);
  return write(file, from, size, count, place);
}

BOOL WINAPI hookedMove(const wchar_t* from, const wchar_t* to, DWORD flags) {
  static auto* const move = systemFunction<decltype(MoveFileExW)>("kernel32.dll", "MoveFileExW");
  return refused(false) ? failWith(ERROR_CRC) : move(from, to, flags);
}

}  // namespace

const bool onWindows = true;

Process::Process(const fs::path& program, const Arguments& arguments, const Launch& launch) {
  std::string line = inQuotes(program.string());
  for (const std::string& word : arguments) line += ' ' + inQuotes(word);

  const OwnedHandle output = inheritableFile(launch.output);
  const OwnedHandle errors = inheritableFile(launch.errors);
  STARTUPINFOA start{.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
  start.hStdOutput = launch.output.empty() ? GetStdHandle(STD_OUTPUT_HANDLE) : output.get();
  start.hStdError = launch.errors.empty() ? start.hStdOutput : errors.get();
  if (launch.outputClosed) start.hStdOutput = nullptr;

  std::map<std::string, std::optional<std::string>> before;
  for (const auto& [name, value] : launch.environment) {
    before[name] = environmentVariable(name.c_str());
    setEnvironmentVariable(name.c_str(), value);
  }
  PROCESS_INFORMATION started{};
  const BOOL done = CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, DETACHED_PROCESS, nullptr,
                                   launch.folder.empty() ? nullptr : launch.folder.string().c_str(), &start, &started);
  const DWORD cause = GetLastError();
  for (const auto& [name, value] : before) setEnvironmentVariable(name.c_str(), value);
  if (done == 0) throw std::system_error(static_cast<int>(cause), std::system_category(), "cannot start " + line);
  CloseHandle(started.hThread);
  id_ = reinterpret_cast<std::intptr_t>(started.hProcess);
}

void Process::kill() {
  if (running()) TerminateProcess(handleOf(id_), killed);
}

void Process::interrupt() {
  if (running()) postToProcess(GetProcessId(handleOf(id_)), WM_CLOSE);
}

void Process::suspend() {
  if (running()) systemFunction<LONG WINAPI(HANDLE)>("ntdll.dll", "NtSuspendProcess")(handleOf(id_));
}

std::optional<int> Process::reap(bool block) {
  if (!status_ && WaitForSingleObject(handleOf(id_), block ? INFINITE : 0) == WAIT_OBJECT_0) {
    DWORD status = 0;
    GetExitCodeProcess(handleOf(id_), &status);
    CloseHandle(handleOf(id_));
    status_ = static_cast<int>(status);
  }
  return status_;
}

void dieNow() {
  TerminateProcess(GetCurrentProcess(), Process::killed);
  std::abort();
}

std::vector<int> stopSignals() { return {CTRL_C_EVENT, CTRL_BREAK_EVENT, CTRL_CLOSE_EVENT, WM_CLOSE, WM_ENDSESSION}; }

// A console delivers its events by starting a thread in CtrlRoutine.
void raiseStop(int signal) {
  if (signal > CTRL_CLOSE_EVENT) return postToProcess(GetCurrentProcessId(), static_cast<UINT>(signal));
  std::thread(systemFunction<DWORD WINAPI(std::intptr_t)>("kernelbase.dll", "CtrlRoutine"), signal).detach();
}

void beforeEachSync(std::function<bool()> hook) { syncHook = std::move(hook); }

void beforeEachFileCall(std::function<bool(bool)> hook) { fileCallHook = std::move(hook); }

void setEnvironmentVariable(const char* name, const std::optional<std::string>& value) {
  SetEnvironmentVariableA(name, value ? value->c_str() : nullptr);
}

void limitFileSize(std::optional<u64> bytes) { fileSizeLimit = bytes; }

void whileHeldOpen(const fs::path& file, const std::function<void()>& meanwhile) {
  const OwnedHandle held(CreateFileW(file.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr), CloseHandle);
  if (held.get() == INVALID_HANDLE_VALUE) throw std::runtime_error("cannot hold " + file.string());
  meanwhile();
}

}  // namespace nightjar

// Calls into a DLL go through pointers of these names, which the linker takes from here before it asks kernel32.
extern "C" {
decltype(&FlushFileBuffers) __imp_FlushFileBuffers = nightjar::hookedFlush;
decltype(&ReadFile) __imp_ReadFile = nightjar::hookedRead;
decltype(&WriteFile) __imp_WriteFile = nightjar::hookedWrite;
decltype(&MoveFileExW) __imp_MoveFileExW = nightjar::hookedMove;
}
