#include "base/system/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "base/error.h"

namespace nightjar {
namespace {

std::atomic<Stop*> signalledStop;

int descriptor(auto handle) { return static_cast<int>(handle.value); }

[[noreturn]] void failCall(std::string_view action, const fs::path& path) {
  const int cause = errno;
  throw Error(Status::disk, "cannot {} {}: {}", action, path, std::generic_category().message(cause));
}

template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto outcome = call();
    if (outcome >= 0 || errno != EINTR) return outcome;
  }
}

// O_NONBLOCK means nothing to a plain file, and keeps a named pipe from hanging the program.
int openDescriptor(const fs::path& path, int flags) {
  const auto attempt = [&](int more) {
    return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | more, 0666); });
  };
  const int opened = attempt(O_NONBLOCK);
  return opened < 0 && errno == EWOULDBLOCK ? attempt(0) : opened;  // another instance has a lease, for a moment
}

// A network disk grants and refuses leases as its server pleases, so they tell nothing there.
bool isRemote(int file) {
  struct statfs disk = {};
  return ::fstatfs(file, &disk) == 0 &&
         (disk.f_type == NFS_SUPER_MAGIC || disk.f_type == CIFS_SUPER_MAGIC || disk.f_type == SMB2_SUPER_MAGIC);
}

int flagsFor(File::Mode mode) {
  if (mode == File::Mode::read) return O_RDONLY;
  if (mode == File::Mode::update) return O_RDWR | O_CREAT;
  return O_WRONLY | O_CREAT | (mode == File::Mode::append ? O_APPEND : O_TRUNC);
}

fs::path absolutePathIn(const char* variable) {
  const fs::path path = environmentVariable(variable).value_or("");
  return path.is_absolute() ? path : fs::path();
}

}  // namespace

File::File(fs::path path, Mode mode) : path_(std::move(path)), handle_{openDescriptor(path_, flagsFor(mode))} {
  if (handle_.value < 0) failCall(mode == Mode::read ? "read" : "write", path_);
}

std::optional<File> File::openIfPresent(const fs::path& path, bool writable) {
  const int opened = openDescriptor(path, writable ? O_RDWR : O_RDONLY);
  if (opened >= 0) return File(path, Handle{opened});
  if (errno != ENOENT) failCall(writable ? "write" : "read", path);
  return std::nullopt;
}

File::~File() {
  if (handle_.value >= 0) ::close(descriptor(handle_));
}

u64 File::size() const {
  struct stat status = {};
  if (::fstat(descriptor(handle_), &status) != 0) failCall("examine", path_);
  return static_cast<u64>(status.st_size);
}

std::size_t File::readAt(u64 offset, std::span<char> to) const {
  std::size_t done = 0;
  while (done < to.size()) {
    const ssize_t count = uninterrupted(
        [&] { return ::pread(descriptor(handle_), &to[done], to.size() - done, static_cast<off_t>(offset + done)); });
    if (count < 0) failCall("read", path_);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] { return ::write(descriptor(handle_), bytes.data(), bytes.size()); });
    if (count < 0) failCall("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::writeAt(u64 offset, std::string_view bytes) {
  if (::lseek(descriptor(handle_), static_cast<off_t>(offset), SEEK_SET) < 0) failCall("write", path_);
  write(bytes);
}

void File::truncate(u64 size) {
  if (uninterrupted([&] { return ::ftruncate(descriptor(handle_), static_cast<off_t>(size)); }) != 0)
    failCall("cut", path_);
}

// EINVAL means that this kind of file, such as /dev/null or a folder on some network disks, has nothing to sync.
void File::sync() {
  if (uninterrupted([&] { return ::fsync(descriptor(handle_)); }) != 0 && errno != EINVAL) failCall("sync", path_);
}

void File::close() {
  if (::close(descriptor(std::exchange(handle_, {}))) != 0 && errno != EINTR) failCall("close", path_);
}

bool File::tryLock() {
  if (uninterrupted([&] { return ::flock(descriptor(handle_), LOCK_EX | LOCK_NB); }) == 0) return true;
  if (errno != EWOULDBLOCK) failCall("lock", path_);
  return false;
}

// The holder of a lease is signalled when another program waits. SIGURG is ignored, whereas the usual SIGIO kills.
bool File::tryLease() {
  return ::fcntl(descriptor(handle_), F_SETSIG, SIGURG) != 0 ||
         ::fcntl(descriptor(handle_), F_SETLEASE, F_WRLCK) == 0 || errno != EAGAIN || isRemote(descriptor(handle_));
}

bool File::isNamed(const fs::path& path) const {
  struct stat opened = {};
  struct stat named = {};
  return ::fstat(descriptor(handle_), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

std::optional<FileStamp> stampOf(const fs::path& path) {
  std::error_code code;
  const FileStamp stamp{fs::file_size(path, code), fs::last_write_time(path, code)};
  return code ? std::nullopt : std::optional(stamp);
}

void requireSupportedPath(const fs::path& /*path*/) {}

// A lease to read is granted only while nobody writes. It takes a local disk, and the file's owner or root.
std::optional<bool> isOpenForWriting(const fs::path& path) {
  const int file = openDescriptor(path, O_RDONLY);
  if (file < 0) return errno == ENOENT ? std::optional(false) : std::nullopt;
  const bool granted = ::fcntl(file, F_SETSIG, SIGURG) == 0 && ::fcntl(file, F_SETLEASE, F_RDLCK) == 0;
  const bool refused = !granted && errno == EAGAIN;
  const bool remote = isRemote(file);
  ::close(file);
  return !remote && (granted || refused) ? std::optional(refused) : std::nullopt;
}

// NFS refuses such a lock on a file that is only read, and then nothing is marked.
std::shared_ptr<void> tryClaimFile(const fs::path& path) {
  const int file = openDescriptor(path, O_RDONLY);
  if (file < 0) failCall("read", path);
  const std::shared_ptr<int> mark(new int(file), [](const int* held) {
    ::close(*held);
    delete held;
  });
  return ::flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK ? nullptr : mark;
}

void syncFolder(const fs::path& folder) { File(folder.empty() ? "." : folder, File::Mode::read).sync(); }

void renameReplacing(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) failCall(fmt::format("rename {} to", from), to);
}

// Local disks, FAT included, can rename without replacing. NFS cannot, but has hard links.
bool renameIfAbsent(const fs::path& from, const fs::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if ((errno == EINVAL || errno == ENOSYS) && ::link(from.c_str(), to.c_str()) == 0) {
    if (::unlink(from.c_str()) != 0) failCall("remove", from);
    return true;
  }
  if (errno != EEXIST) failCall("create", to);
  return false;
}

bool removeTree(const fs::path& path) {
  std::error_code code;
  const auto removed = fs::remove_all(path, code);
  if (code) throw Error(Status::disk, "cannot remove {}: {}", path, code.message());
  return removed != 0;
}

// If the program was started with a standard stream closed, the next file opened would take its place and its output.
std::vector<std::string> startProgram(int argc, char** argv) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) < 0) failCall("open", "/dev/null");
  }
  // A container is given NVIDIA's OpenCL library, but not the file that tells the loader of it.
  if (::access("/etc/OpenCL/vendors", F_OK) != 0) ::setenv("OCL_ICD_VENDORS", "libnvidia-opencl.so.1", 0);
  // PoCL 7.1 saves memory by reading a value again after a barrier, when another thread may have overwritten it.
  ::setenv("POCL_PREGION_VALUE_REMAT", "0", 1);
  return {argv + std::min(argc, 1), argv + argc};
}

void endProgram(bool /*failed*/) {}  // a terminal outlives the programs that run in it

void catchStopSignals(Stop& stop) {
  signalledStop = &stop;
  struct sigaction action = {};
  action.sa_handler = [](int) { signalledStop.load()->request(); };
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

bool stdoutIsTerminal() { return ::isatty(STDOUT_FILENO) == 1; }

void KeepAwake::demand(bool /*awake*/) {}  // the kernel has no such call; users have systemd-inhibit

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<u32> graphicsVendors() {
  const auto numberIn = [](const fs::path& file) {
    u32 number = 0;
    std::ifstream(file) >> std::hex >> number;
    return number;
  };
  constexpr u32 displayClass = 3;
  std::vector<u32> vendors;
  std::error_code noBus;
  for (const fs::path& device : fs::directory_iterator("/sys/bus/pci/devices", noBus)) {
    if (numberIn(device / "class") >> 16 == displayClass) vendors.push_back(numberIn(device / "vendor"));
  }
  return vendors;
}

const bool driversIncludeOpenCl = false;

std::tm localTime(std::time_t time) {
  std::tm parts{};
  ::localtime_r(&time, &parts);
  return parts;
}

fs::path programFile() {
  std::error_code withoutProc;
  return fs::read_symlink("/proc/self/exe", withoutProc);
}

fs::path userCacheFolder() {
  if (fs::path cache = absolutePathIn("XDG_CACHE_HOME"); !cache.empty()) return cache;
  const fs::path home = absolutePathIn("HOME");
  return home.empty() ? home : home / ".cache";
}

void sleepBriefly(std::chrono::nanoseconds time) { std::this_thread::sleep_for(time); }

SharedLibrary::SharedLibrary(const fs::path& file) : handle_(::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

// As if the library had been linked, LD_PRELOAD comes first. Simulators and profilers rely on that.
void* SharedLibrary::address(const char* name) const {
  void* const preloaded = ::dlsym(RTLD_DEFAULT, name);
  return preloaded != nullptr || handle_ == nullptr ? preloaded : ::dlsym(handle_, name);
}

// The archive has a loader beside the program, for a system without one.
fs::path openClLibrary() {
  constexpr const char* name = "libOpenCL.so.1";
  return ::dlopen(name, RTLD_NOW | RTLD_LOCAL) != nullptr ? name : programFile().parent_path() / name;
}

fs::path cudaDriverLibrary() { return "libcuda.so.1"; }

fs::path nvrtcLibrary(int major) { return fmt::format("libnvrtc.so.{}", major); }

fs::path nvrtcBuiltinsLibrary(int major, int minor) { return fmt::format("libnvrtc-builtins.so.{}.{}", major, minor); }

std::vector<fs::path> nvrtcFolders() { return {"", programFile().parent_path(), "/usr/local/cuda/lib64"}; }

}  // namespace nightjar
