// A compute device with one in-order queue. It knows nothing of Mersenne numbers, and serves one thread at a time.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace nightjar {

enum class Vendor { other, nvidia, amd, intel };

struct Capabilities {
  std::string name;
  std::string driver;  // back end and driver version; with the name, the key of anything remembered about a device
  bool gpu = false;
  bool fp64 = false;
  bool compilesInParallel = false;
  bool overlapsKernels = false;  // a kernel can start before the one ahead of it has ended; see cl/port/cuda.cl
  Vendor vendor = Vendor::other;
  u32 nvidiaArchitecture = 0;  // such as 90; 0 for other vendors
  u32 amdArchitecture = 0;     // such as 0x90a for gfx90a; 0 if the driver does not say
  u32 computeUnits = 1;
  u32 waveSize = 1;  // threads that run in step
  u32 maxGroupSize = 1;
  u32 localBytes = 0;  // the most that one group can really use
  u64 cacheBytes = 0;  // the last-level cache
  u64 memoryBytes = 0;
  u64 maxAllocationBytes = 0;
  std::string pciAddress;  // as lspci -D prints it, such as "0000:0c:00.0"; empty if the driver does not say
  std::string uniqueId;    // as nvidia-smi -L prints it, or the 16 hex digits of AMD's unique_id; empty likewise
};

// A block of device memory, which must not outlive its Device. Queued work may still be using it when it is dropped.
class Memory {
 public:
  virtual ~Memory() = default;
};

// What the driver says of a kernel that it has built. Each is 0 if it does not say.
struct KernelFacts {
  u32 maxGroupSize = 0;
  u32 registers = 0;   // of a thread
  u32 spillBytes = 0;  // what a thread keeps in memory for lack of registers
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  KernelFacts facts;
};

// The text that is compiled is the back end's porting layer from cl/port/, then `prelude`, then `files`.
struct Source {
  std::string prelude;
  std::vector<std::string> files;  // embedded files, such as "cl/fft/radix.cl"
  u32 maxRegisters = 0;            // a thread, where the compiler can be told; 0 leaves it the choice
};

class Program {
 public:
  virtual ~Program() = default;
  // `localBytes` is the size of the kernel's LOCAL_ARRAY. The kernel may outlive the program, but neither the Device.
  // Throws an Error with Status::kernelBuild if it cannot run in such groups.
  virtual std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 localBytes) = 0;
};

// A kernel argument: device memory, or a plain value that stays alive during the call.
struct Argument {
  const Memory* memory = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;

  explicit Argument(const Memory& block) : memory(&block) {}
  explicit Argument(const std::vector<std::byte>& bytes) : value(bytes.data()), size(bytes.size()) {}
  template <class T>
  requires std::is_trivially_copyable_v<T>
  explicit Argument(const T& plain) : value(&plain), size(sizeof plain) {}
};

// Calls into the driver of a device that has hung may never return, so nothing else is tried on it.
class Hung : public Error {
 public:
  using Error::Error;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const Capabilities& capabilities() const = 0;

  // Safe to call from several threads at once. Throws an Error with Status::kernelBuild.
  virtual std::unique_ptr<Program> compile(const Source& source) = 0;

  // Zeroed and really reserved. Throws an Error with Status::memory beyond availableBytes() or if the driver refuses.
  virtual std::unique_ptr<Memory> allocate(u64 bytes) = 0;
  virtual u64 availableBytes() const = 0;

  // A tighter bound on all allocations, for what follows; 0 lifts it.
  virtual void limitMemory(u64 bytes) = 0;

  // `write` returns once `from` may be reused, and `read` waits for the queue. No wait keeps a CPU core busy.
  virtual void write(Memory& to, std::span<const std::byte> from) = 0;
  virtual void read(std::span<std::byte> to, const Memory& from) = 0;
  virtual void copy(Memory& to, const Memory& from, u64 bytes) = 0;

  // Sleeps while the host is far ahead of the device, so a loop of launches needs no pacing of its own.
  // Throws an Error with Status::kernelBuild if the driver finds the kernel too large at its first launch.
  virtual void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) = 0;
  virtual void finish() = 0;

  template <class... Args>
  void launch(Kernel& kernel, u32 groups, const Args&... args) {
    enqueue(kernel, groups, std::array{Argument(args)...});
  }

  template <class T>
  std::unique_ptr<Memory> upload(const std::vector<T>& values) {
    auto memory = allocate(values.size() * sizeof(T));
    write(*memory, std::as_bytes(std::span(values)));
    return memory;
  }

  template <class T>
  std::vector<T> download(const Memory& from, std::size_t count) {
    std::vector<T> values(count);
    read(std::as_writable_bytes(std::span(values)), from);
    return values;
  }
};

enum class Backend { automatic, opencl, cuda };

struct DeviceOptions {
  u32 index = 0;     // into listDevices()
  u64 maxBytes = 0;  // the bound on all allocations; 0 picks a safe one
  Backend backend = Backend::automatic;
  std::filesystem::path cacheDirectory;  // for compiled kernels; empty for none
};

// GPUs come before CPUs.
std::vector<Capabilities> listDevices();

// A sentence for each device that is present but cannot be used, which names the missing piece.
std::vector<std::string> listObstacles();

// A device through one back end.
struct Route {
  Capabilities capabilities;
  std::function<std::unique_ptr<Device>()> open;
};

struct FoundDevice {
  std::vector<Route> routes;  // at least one, the best first
  std::string otherBackend;   // what to install for one more, if anything would give one
  std::string obstacles;      // those of listObstacles()
};

// Throws an Error with Status::noDevice.
FoundDevice findDevice(const DeviceOptions& options);
inline std::unique_ptr<Device> openDevice(const DeviceOptions& options) {
  return findDevice(options).routes.front().open();
}

// Such as "NVIDIA H100 (GPU, 79.2 GiB; CUDA 13.0, NVRTC 13.0)".
std::string summaryOf(const Capabilities& device);

}  // namespace nightjar
