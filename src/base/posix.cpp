#include "base/posix.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/error.h"
#include "base/stop.h"

namespace nightjar {
namespace {

Stop stopFlag;

[[noreturn]] void failCall(std::string_view action, const std::filesystem::path& path) {
  const int cause = errno;
  throw Error(Status::disk, "cannot {} {}: {}", action, path.string(), std::generic_category().message(cause));
}

template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto outcome = call();
    if (outcome >= 0 || errno != EINTR) return outcome;
  }
}

// O_NONBLOCK means nothing to a plain file, and keeps a named pipe from hanging the program.
int openDescriptor(const std::filesystem::path& path, int flags) {
  return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666); });
}

int flagsFor(File::Mode mode) {
  if (mode == File::Mode::read) return O_RDONLY;
  return O_WRONLY | O_CREAT | (mode == File::Mode::append ? O_APPEND : O_TRUNC);
}

}  // namespace

File::File(std::filesystem::path path, Mode mode)
    : path_(std::move(path)), descriptor_(openDescriptor(path_, flagsFor(mode))) {
  if (descriptor_ < 0) failCall(mode == Mode::read ? "read" : "write", path_);
}

std::optional<File> File::openIfPresent(const std::filesystem::path& path, bool writable) {
  const int descriptor = openDescriptor(path, writable ? O_RDWR : O_RDONLY);
  if (descriptor >= 0) return File(path, descriptor);
  if (errno != ENOENT) failCall(writable ? "write" : "read", path);
  return std::nullopt;
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

u64 File::size() const {
  struct stat status = {};
  if (::fstat(descriptor_, &status) != 0) failCall("examine", path_);
  return static_cast<u64>(status.st_size);
}

std::size_t File::readAt(u64 offset, std::span<char> to) const {
  std::size_t done = 0;
  while (done < to.size()) {
    const ssize_t count = uninterrupted(
        [&] { return ::pread(descriptor_, &to[done], to.size() - done, static_cast<off_t>(offset + done)); });
    if (count < 0) failCall("read", path_);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0) failCall("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::truncate(u64 size) {
  if (uninterrupted([&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); }) != 0) failCall("cut", path_);
}

// EINVAL means that this kind of file, such as /dev/null or a folder on some network disks, has nothing to sync.
void File::sync() {
  if (uninterrupted([&] { return ::fsync(descriptor_); }) != 0 && errno != EINVAL) failCall("sync", path_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) failCall("close", path_);
}

bool File::tryLock() {
  if (uninterrupted([&] { return ::flock(descriptor_, LOCK_EX | LOCK_NB); }) == 0) return true;
  if (errno != EWOULDBLOCK) failCall("lock", path_);
  return false;
}

bool File::isNamed(const std::filesystem::path& path) const {
  struct stat opened = {};
  struct stat named = {};
  return ::fstat(descriptor_, &opened) == 0 && ::stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

void syncFolder(const std::filesystem::path& folder) { File(folder.empty() ? "." : folder, File::Mode::read).sync(); }

// Local disks, FAT included, can rename without replacing. NFS cannot, but has hard links.
bool renameIfAbsent(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if ((errno == EINVAL || errno == ENOSYS) && ::link(from.c_str(), to.c_str()) == 0) {
    if (::unlink(from.c_str()) != 0) failCall("remove", from);
    return true;
  }
  if (errno != EEXIST) failCall("create", to);
  return false;
}

void catchStopSignals() {
  struct sigaction action = {};
  action.sa_handler = [](int) { stopFlag.request(); };
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangUp = {};
  ::sigaction(SIGHUP, nullptr, &hangUp);
  if (hangUp.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);  // under nohup, keep running
  action.sa_handler = SIG_IGN;
  ::sigaction(SIGPIPE, &action, nullptr);
  ::sigaction(SIGXFSZ, &action, nullptr);
}

Stop& processStop() { return stopFlag; }

bool stopRequested() { return stopFlag.requested(); }

void setStopRequested(bool stop) { stop ? stopFlag.request() : stopFlag.withdraw(); }

bool sleepUnlessStopped(std::chrono::milliseconds time) { return stopFlag.sleep(time); }

bool stdoutIsTerminal() { return ::isatty(STDOUT_FILENO) == 1; }

void reserveStandardStreams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) < 0) failCall("open", "/dev/null");
  }
}

}  // namespace nightjar
