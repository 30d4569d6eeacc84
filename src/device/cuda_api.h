// The few entry points of NVIDIA's driver API and of its compiler NVRTC that the CUDA back end calls. Both libraries
// are loaded at run time, so a build needs no CUDA toolkit and the binary runs without them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/paths.h"
#include "base/types.h"

namespace nightjar {

struct CudaApi {
  using Handle = void*;  // a context, module, function, stream, event, graph or node
  using Address = u64;

  static constexpr int invalidValue = 1;
  static constexpr int outOfMemory = 2;
  static constexpr int notReady = 600;
  static constexpr int launchOutOfResources = 701;
  static constexpr unsigned streamNonBlocking = 1;
  static constexpr unsigned eventWithoutTiming = 2;
  static constexpr int launchProgrammaticSerialization = 6;

  enum Attribute : int {
    maxThreadsPerBlock = 1,
    warpSize = 10,
    multiprocessors = 16,
    pciBus = 33,
    pciDevice = 34,
    l2Bytes = 38,
    pciDomain = 50,
    computeMajor = 75,
    computeMinor = 76,
    maxSharedBytesOptIn = 97,
  };

  enum FunctionAttribute : int {
    functionMaxThreads = 0,
    functionLocalBytes = 3,
    functionRegisters = 4,
    functionMaxDynamicSharedBytes = 8,
  };

  struct LaunchAttribute {
    int id;
    alignas(8) std::array<int, 16> value;
  };

  struct LaunchConfig {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned sharedBytes;
    Handle stream;
    LaunchAttribute* attributes;
    unsigned attributeCount;
  };

  struct KernelNode {
    Handle function;
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned sharedBytes;
    const void** arguments;
    std::array<void*, 3> unused{};
  };

  using Edge = std::array<unsigned char, 8>;
  static constexpr Edge overlapping{1, 0, 1};  // from the programmatic port, and of the programmatic type

  int (*init)(unsigned);
  int (*driverGetVersion)(int*);
  int (*getErrorName)(int, const char**);
  int (*deviceGetCount)(int*);
  int (*deviceGet)(int*, int);
  int (*deviceGetName)(char*, int, int);
  int (*deviceGetUuid)(char*, int);
  int (*deviceGetAttribute)(int*, Attribute, int);
  int (*deviceTotalMem)(std::size_t*, int);
  int (*primaryCtxRetain)(Handle*, int);
  int (*primaryCtxRelease)(int);
  int (*ctxSetCurrent)(Handle);
  int (*streamCreate)(Handle*, unsigned);
  int (*streamDestroy)(Handle);
  int (*eventCreate)(Handle*, unsigned);
  int (*eventRecord)(Handle, Handle);
  int (*eventQuery)(Handle);
  int (*eventDestroy)(Handle);
  int (*moduleLoadData)(Handle*, const void*);
  int (*moduleUnload)(Handle);
  int (*moduleGetFunction)(Handle*, Handle, const char*);
  int (*funcGetAttribute)(int*, FunctionAttribute, Handle);
  int (*funcSetAttribute)(Handle, FunctionAttribute, int);
  int (*launchKernelEx)(const LaunchConfig*, Handle, const void**, void**);
  int (*graphCreate)(Handle*, unsigned);
  int (*graphDestroy)(Handle);
  int (*graphAddKernelNode)(Handle*, Handle, const Handle*, std::size_t, const KernelNode*);
  int (*graphAddDependencies)(Handle, const Handle*, const Handle*, const Edge*, std::size_t);  // null before CUDA 12.3
  int (*graphInstantiate)(Handle*, Handle, unsigned long long);
  int (*graphExecKernelNodeSetParams)(Handle, Handle, const KernelNode*);
  int (*graphExecDestroy)(Handle);
  int (*graphLaunch)(Handle, Handle);
  int (*memGetInfo)(std::size_t*, std::size_t*);
  int (*memAlloc)(Address*, std::size_t);
  int (*memFree)(Address);
  int (*memAllocHost)(void**, std::size_t);
  int (*memFreeHost)(void*);
  int (*memsetD32Async)(Address, unsigned, std::size_t, Handle);
  int (*memcpyHtoDAsync)(Address, const void*, std::size_t, Handle);
  int (*memcpyDtoHAsync)(void*, Address, std::size_t, Handle);
  int (*memcpyDtoDAsync)(Address, Address, std::size_t, Handle);

  // Null without a working driver for CUDA 12 or later.
  static const CudaApi* get();
};

class Nvrtc {
 public:
  // The newest NVRTC that knows the architecture and whose code a driver of that CUDA major version can load.
  static std::optional<Nvrtc> find(int driverMajor, u32 architecture);

  const std::string& version() const { return version_; }

  // Machine code for the architecture in `options`, which are separated by spaces. Throws a BuildFailure.
  std::string compile(const std::string& text, const std::string& options, std::string* log = nullptr) const;
  static std::string optionsFor(u32 architecture);

 private:
  bool load(const fs::path& folder, int release, u32 architecture);

  std::string version_;
  int (*createProgram_)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroyProgram_)(void**) = nullptr;
  int (*compileProgram_)(void*, int, const char* const*) = nullptr;
  int (*getLogSize_)(void*, std::size_t*) = nullptr;
  int (*getLog_)(void*, char*) = nullptr;
  int (*getCubinSize_)(void*, std::size_t*) = nullptr;
  int (*getCubin_)(void*, char*) = nullptr;
};

}  // namespace nightjar
