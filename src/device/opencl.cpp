// The OpenCL 1.2 back end.
#include <algorithm>
#include <charconv>
#include <mutex>

#include "device/compiler.h"
#include "device/opencl_api.h"

namespace nightjar {
namespace {

// Runs `calls`, and turns the errors of opencl.hpp into ours.
template <class Calls>
auto translated(Calls calls) {
  try {
    return calls();
  } catch (const cl::Error& error) {
    if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY ||
        error.err() == CL_INVALID_BUFFER_SIZE) {
      throw Error(Status::memory, "too little device memory: {} gave OpenCL error {}", error.what(), error.err());
    }
    throw Error(Status::hardware, "the driver failed: {} gave OpenCL error {}", error.what(), error.err());
  }
}

struct OpenclMemory final : Memory {
  cl::Buffer buffer;
  u64 serial = 0;  // unlike a handle, never used again
};

const cl::Buffer& bufferOf(const Memory& memory) { return static_cast<const OpenclMemory&>(memory).buffer; }

struct OpenclKernel final : Kernel {
  cl::Kernel kernel;
  std::size_t groupSize = 0;
  bool hasRun = false;
  std::vector<std::string> arguments;  // the bytes last set, or a block's serial

  void set(cl_uint index, const Argument& argument) {
    const auto* memory = static_cast<const OpenclMemory*>(argument.memory);
    const std::string_view bytes = memory != nullptr
                                       ? std::string_view(reinterpret_cast<const char*>(&memory->serial), sizeof(u64))
                                       : std::string_view(static_cast<const char*>(argument.value), argument.size);
    if (arguments[index] == bytes) return;
    if (memory != nullptr) {
      kernel.setArg(index, memory->buffer);
    } else {
      kernel.setArg(index, argument.size, argument.value);
    }
    arguments[index] = bytes;
  }
};

class OpenclProgram final : public BuiltProgram {
 public:
  OpenclProgram(cl::Program program, const std::string& options, const Capabilities& device)
      : program_(std::move(program)), device_(device) {
    // Some compilers crash when two threads use them, and the others take turns anyway.
    static std::mutex compiler;
    const std::scoped_lock lock(compiler);
    try {
      program_.build(options.c_str());
    } catch (const cl::BuildError& error) {
      const auto logs = error.getBuildLog();
      throw BuildFailure(fmt::format("{}\nOpenCL error {}", logs.empty() ? "" : logs[0].second.c_str(), error.err()));
    }
  }

  std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 /*localBytes*/) override {
    auto result = std::make_unique<OpenclKernel>();
    try {
      result->kernel = cl::Kernel(program_, name.c_str());
    } catch (const cl::Error& error) {
      throw Error(Status::kernelBuild, "the driver refused the kernel {}: OpenCL error {}", name, error.err());
    }
    result->groupSize = groupSize;
    result->facts = factsOf(result->kernel);
    return result;
  }

  std::string binary() override {
    const auto binaries = translated([&] { return program_.getInfo<CL_PROGRAM_BINARIES>(); });
    return {binaries.at(0).begin(), binaries.at(0).end()};
  }

 private:
  // No OpenCL driver tells a kernel's registers. NVIDIA's gives 256 as the largest group of any kernel, and then runs
  // larger ones. On a CPU private memory is just the stack.
  KernelFacts factsOf(const cl::Kernel& kernel) const {
    const auto ask = [&](cl_kernel_work_group_info name, auto value) {
      const bool told = clGetKernelWorkGroupInfo(kernel(), nullptr, name, sizeof value, &value, nullptr) == CL_SUCCESS;
      return told ? static_cast<u32>(value) : 0;
    };
    KernelFacts facts{.spillBytes = device_.gpu ? ask(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{}) : 0};
    if (device_.vendor != Vendor::nvidia) facts.maxGroupSize = ask(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{});
    constexpr cl_kernel_work_group_info intelSpillBytes = 0x4109;
    if (device_.gpu && device_.vendor == Vendor::intel)  // which counts them apart, and for a whole wave
      facts.spillBytes = (facts.spillBytes + ask(intelSpillBytes, cl_ulong{})) / device_.waveSize;
    return facts;
  }

  cl::Program program_;
  Capabilities device_;
};

struct OpenclFence final : Fence {
  cl::Event event;

  bool reached() override {
    return translated([&] {
      const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
      if (status < 0) throw cl::Error(status, "queued work");
      return status == CL_COMPLETE;
    });
  }
};

// For queries that only some vendors answer.
template <class T>
T infoOr(const cl::Device& device, cl_device_info name, T otherwise) {
  T value{};
  return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : otherwise;
}

class OpenclDriver final : public Driver {
 public:
  OpenclDriver(cl::Device device, Capabilities capabilities)
      : capabilities_(std::move(capabilities)),
        device_(std::move(device)),
        context_(device_),
        queue_(context_, device_) {
    const auto reported = static_cast<u32>(device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
    if (capabilities_.localBytes > reported && !grantsLocalBytes()) capabilities_.localBytes = reported;
  }

  ~OpenclDriver() override {
    if (mapped_ != nullptr) clEnqueueUnmapMemObject(queue_(), staging_(), mapped_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  const Capabilities& capabilities() const override { return capabilities_; }

  u64 freeBytes() override {
    const u64 total = capabilities_.memoryBytes;
    if (capabilities_.gpu && infoOr<cl_bool>(device_, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE) == CL_TRUE)
      return total / 2;
    const u64 kibibytes = infoOr(device_, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, std::array<std::size_t, 2>{})[0];
    return kibibytes != 0 ? std::min(total, kibibytes * 1024) : total;
  }

  std::string portFile() const override { return "cl/port/opencl.cl"; }

  std::string buildOptions(u32 maxRegisters) const override { return openclOptions(capabilities_, maxRegisters); }

  std::unique_ptr<BuiltProgram> build(const std::string& text, const std::string& options) override {
    return translated(
        [&] { return std::make_unique<OpenclProgram>(cl::Program(context_, text), options, capabilities_); });
  }

  std::unique_ptr<BuiltProgram> load(const std::string& binary, const std::string& options) override {
    const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
    return translated([&] {
      return std::make_unique<OpenclProgram>(cl::Program(context_, {device_}, binaries), options, capabilities_);
    });
  }

  std::unique_ptr<Memory> allocateZeroed(u64 bytes) override {
    auto memory = std::make_unique<OpenclMemory>();
    memory->serial = ++serials_;
    try {
      memory->buffer = cl::Buffer(context_, CL_MEM_READ_WRITE, bytes);
      queue_.enqueueFillBuffer(memory->buffer, cl_uint4{}, 0, bytes);  // drivers reserve a buffer at its first use
    } catch (const cl::Error& error) {
      throw Error(Status::memory, "too little device memory: the driver refused {} MiB with OpenCL error {}",
                  ceilDiv(bytes, mebibyte), error.err());
    }
    return memory;
  }

  std::span<std::byte> allocateStaging(std::size_t bytes) override {
    translated([&] {
      staging_ = cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
      mapped_ = queue_.enqueueMapBuffer(staging_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    });
    return {static_cast<std::byte*>(mapped_), bytes};
  }

  void write(Memory& to, u64 offset, std::span<const std::byte> from) override {
    translated([&] { queue_.enqueueWriteBuffer(bufferOf(to), CL_FALSE, offset, from.size(), from.data()); });
  }

  void read(std::span<std::byte> to, const Memory& from, u64 offset) override {
    translated([&] { queue_.enqueueReadBuffer(bufferOf(from), CL_FALSE, offset, to.size(), to.data()); });
  }

  void copy(Memory& to, const Memory& from, u64 bytes) override {
    translated([&] { queue_.enqueueCopyBuffer(bufferOf(from), bufferOf(to), 0, 0, bytes); });
  }

  bool launch(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    auto& own = static_cast<OpenclKernel&>(kernel);
    own.arguments.resize(arguments.size());
    translated([&] {
      for (cl_uint i = 0; i < arguments.size(); ++i) own.set(i, arguments[i]);
      try {
        queue_.enqueueNDRangeKernel(own.kernel, cl::NullRange, groups * own.groupSize, own.groupSize);
      } catch (const cl::Error& error) {
        if (own.hasRun || (error.err() != CL_OUT_OF_RESOURCES && error.err() != CL_INVALID_WORK_GROUP_SIZE)) throw;
        throw Error(Status::kernelBuild, "the driver refused to launch groups of {} threads: OpenCL error {}",
                    own.groupSize, error.err());
      }
    });
    own.hasRun = true;
    return true;
  }

  std::unique_ptr<Fence> fence() override {
    auto fence = std::make_unique<OpenclFence>();
    translated([&] {
      queue_.enqueueMarkerWithWaitList(nullptr, &fence->event);
      queue_.flush();
    });
    return fence;
  }

 private:
  // Whether a group can have all the local memory that CUDA would give it, which NVIDIA's OpenCL does not promise.
  bool grantsLocalBytes() {
    const std::string text = fmt::format(
        "kernel void fill(global uint* out) {{ volatile local uint all[{}]; all[out[0]] = 1; out[1] = all[out[1]]; }}",
        capabilities_.localBytes / sizeof(u32) - 4);  // the compiler keeps a few bytes for itself
    try {
      const auto out = allocateZeroed(16);
      launch(*build(text, buildOptions(0))->kernel("fill", 1, 0), 1, std::array{Argument(*out)});
      return clFinish(queue_()) == CL_SUCCESS;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  Capabilities capabilities_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Buffer staging_;
  void* mapped_ = nullptr;
  u64 serials_ = 0;
};

std::string findPciAddress(const cl::Device& device) {
  using Address = std::array<cl_uint, 4>;
  constexpr cl_device_info pciBusInfo = 0x410f;  // of cl_khr_pci_bus_info
  if (const auto at = infoOr(device, pciBusInfo, Address{}); at != Address{})
    return pciAddressOf(at[0], at[1], at[2], at[3]);
  // AMD's own query: a type, which is 1 for PCI, and at the end bus, device and function.
  const auto topology = infoOr(device, CL_DEVICE_TOPOLOGY_AMD, std::array<cl_uchar, 24>{});
  return topology[0] == 1 ? pciAddressOf(0, topology[21], topology[22], topology[23]) : "";
}

// AMD's drivers name a device as its compiler does, "gfx90a:xnack-", and Mesa's add that name in brackets.
u32 amdArchitectureOf(const std::string& name) {
  const std::size_t at = name.find("gfx");
  u32 number = 0;
  if (at != std::string::npos) std::from_chars(name.data() + at + 3, name.data() + name.size(), number, 16);
  return number;
}

Capabilities describeOpencl(const cl::Device& device) {
  Capabilities result{
      .name = device.getInfo<CL_DEVICE_NAME>(),
      .driver = "OpenCL " + device.getInfo<CL_DRIVER_VERSION>(),
      .gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0,
      .fp64 = infoOr<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG, 0) != 0,
      .vendor = vendorOf(device.getInfo<CL_DEVICE_VENDOR_ID>()),
      .computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .maxGroupSize = static_cast<u32>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
      .localBytes = static_cast<u32>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
      .cacheBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
      .memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .maxAllocationBytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .pciAddress = findPciAddress(device),
      .uniqueId = uniqueIdOf(infoOr(device, CL_DEVICE_UUID_KHR, Candidate::Uuid{})),
  };
  if (result.vendor == Vendor::amd) result.amdArchitecture = amdArchitectureOf(result.name);
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  if (extensions.find("cl_nv_compiler_options") != std::string::npos) {
    result.nvidiaArchitecture = 10 * infoOr<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0) +
                                infoOr<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0);
    result.waveSize = 32;
    result.maxAllocationBytes = result.memoryBytes;  // it reports a quarter, and allows the whole
  } else if (result.gpu && extensions.find("cl_amd_device_attribute_query") != std::string::npos) {
    result.waveSize = infoOr<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD, 1);
    // The standard query gives the limit for kernels that do not state their group size, as ours do.
    constexpr cl_device_info amdMaxGroupSize = 0x4031;
    result.maxGroupSize = static_cast<u32>(infoOr<std::size_t>(device, amdMaxGroupSize, result.maxGroupSize));
  } else if (result.gpu && result.vendor == Vendor::intel) {
    constexpr cl_device_info intelWaveSizes = 0x4108;  // the narrowest comes first
    result.waveSize = static_cast<u32>(infoOr(device, intelWaveSizes, std::array<std::size_t, 8>{8})[0]);
  }
  return result;
}

// Empty if there is none.
std::string obstacleOf(const cl::Platform& platform, const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") ||
      device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE)
    return "its driver has no compiler for OpenCL 1.2; install the maker's own OpenCL driver";
  if (platform.getInfo<CL_PLATFORM_NAME>() == "rusticl")
    return "Mesa's Rusticl needs many gigabytes and minutes to compile these kernels; install the maker's own OpenCL "
           "driver";
  return "";
}

}  // namespace

std::vector<Candidate> openclCandidates(const std::vector<Candidate>& cuda) {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};
  }
  std::vector<Candidate> candidates;
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        Capabilities capabilities = describeOpencl(device);
        if (const std::string obstacle = obstacleOf(platform, device); !obstacle.empty()) {
          candidates.push_back({.capabilities = capabilities, .obstacle = obstacle});
          continue;
        }
        const auto uuid = infoOr(device, CL_DEVICE_UUID_KHR, Candidate::Uuid{});
        // NVIDIA's OpenCL reports neither the L2 cache nor all the local memory that it lets a group use.
        if (const auto twin = std::ranges::find(cuda, uuid, &Candidate::uuid); twin != cuda.end()) {
          capabilities.pciAddress = twin->capabilities.pciAddress;
          capabilities.cacheBytes = twin->capabilities.cacheBytes;
          capabilities.localBytes = twin->capabilities.localBytes;
        }
        const auto open = [=] {
          return translated([&] { return std::make_unique<OpenclDriver>(device, capabilities); });
        };
        candidates.push_back({capabilities, uuid, open});
      }
    } catch (const cl::Error&) {  // a driver left behind without its card must not hide the others
    }
  }
  return candidates;
}

}  // namespace nightjar
