#include "support/system/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include "base/system/system.h"

namespace nightjar {
namespace {

std::function<bool()> syncHook;
std::function<bool(bool)> fileCallHook;

bool refused(bool needsSpace) {
  if (!fileCallHook || fileCallHook(needsSpace)) return false;
  errno = needsSpace ? ENOSPC : EIO;
  return true;
}

// The C library's function, for one of ours that has taken its name.
template <class Function>
Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

void redirect(int stream, const fs::path& file) {
  if (!file.empty()) ::dup2(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600), stream);
}

}  // namespace

const bool onWindows = false;

Process::Process(const fs::path& program, const Arguments& arguments, const Launch& launch) {
  std::vector<char*> words{const_cast<char*>(program.c_str())};
  for (const std::string& word : arguments) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  id_ = ::fork();
  if (id_ < 0) throw std::runtime_error("cannot fork");
  if (id_ != 0) return;
  redirect(STDOUT_FILENO, launch.output);
  redirect(STDERR_FILENO, launch.errors.empty() ? launch.output : launch.errors);
  static_cast<void>(std::signal(SIGXFSZ, SIG_DFL));
  static_cast<void>(std::signal(SIGHUP, SIG_DFL));  // the tests may run under nohup
  if (launch.outputClosed) ::close(STDOUT_FILENO);
  for (const auto& [name, value] : launch.environment) setEnvironmentVariable(name.c_str(), value);
  if (launch.folder.empty() || ::chdir(launch.folder.c_str()) == 0) ::execv(words[0], words.data());
  ::_exit(127);
}

void Process::kill() {
  if (running()) ::kill(static_cast<pid_t>(id_), SIGKILL);
}

void Process::interrupt() {
  if (running()) ::kill(static_cast<pid_t>(id_), SIGTERM);
}

void Process::suspend() {
  if (running()) ::kill(static_cast<pid_t>(id_), SIGSTOP);
}

std::optional<int> Process::reap(bool block) {
  int raw = 0;
  if (!status_ && ::waitpid(static_cast<pid_t>(id_), &raw, block ? 0 : WNOHANG) == id_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return status_;
}

void dieNow() {
  raiseStop(SIGKILL);
  std::abort();
}

std::vector<int> stopSignals() { return {SIGINT, SIGTERM, SIGHUP}; }

void raiseStop(int signal) { static_cast<void>(std::raise(signal)); }

void beforeEachSync(std::function<bool()> hook) { syncHook = std::move(hook); }

void beforeEachFileCall(std::function<bool(bool)> hook) { fileCallHook = std::move(hook); }

void setEnvironmentVariable(const char* name, const std::optional<std::string>& value) {
  value ? ::setenv(name, value->c_str(), 1) : ::unsetenv(name);
}

void limitFileSize(std::optional<u64> bytes) {
  static_cast<void>(std::signal(SIGXFSZ, bytes ? SIG_IGN : SIG_DFL));
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = bytes.value_or(limit.rlim_max);
  ::setrlimit(RLIMIT_FSIZE, &limit);
}

void whileHeldOpen(const fs::path& file, const std::function<void()>& meanwhile) {
  const File held(file, File::Mode::read);
  meanwhile();
}

}  // namespace nightjar

// Takes the place of the C library's.
extern "C" int fsync(int fd) {
  if (nightjar::refused(true)) return -1;
  if (!nightjar::syncHook || nightjar::syncHook()) return static_cast<int>(::syscall(SYS_fsync, fd));
  errno = ENOSPC;
  return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

ssize_t write(int fd, const void* from, std::size_t size) {
  return fd > STDERR_FILENO && nightjar::refused(true) ? -1 : nightjar::original(write, "write")(fd, from, size);
}

ssize_t pwrite(int fd, const void* from, std::size_t size, off_t at) {
  return nightjar::refused(true) ? -1 : nightjar::original(pwrite, "pwrite")(fd, from, size, at);
}

ssize_t pread(int fd, void* to, std::size_t size, off_t at) {
  return nightjar::refused(false) ? -1 : nightjar::original(pread, "pread")(fd, to, size, at);
}

int rename(const char* from, const char* to) noexcept {
  return nightjar::refused(false) ? -1 : nightjar::original(rename, "rename")(from, to);
}

int renameat2(int fromFolder, const char* from, int toFolder, const char* to, unsigned flags) noexcept {
  return nightjar::refused(false) ? -1
                                  : nightjar::original(renameat2, "renameat2")(fromFolder, from, toFolder, to, flags);
}

int mkdir(const char* path, mode_t mode) noexcept {
  return nightjar::refused(true) ? -1 : nightjar::original(mkdir, "mkdir")(path, mode);
}

int statvfs(const char* path, struct statvfs* disk) noexcept {
  const int outcome = nightjar::original<int(const char*, struct statvfs*)>(nullptr, "statvfs")(path, disk);
  if (nightjar::refused(true)) disk->f_bavail = disk->f_bfree = 0;
  return outcome;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
