// The CUDA back end: the same kernel text through NVRTC.
#include "device/cuda_stream.h"

namespace nightjar {
namespace {

using Handle = CudaApi::Handle;

struct CudaFence final : Fence, Owned<Handle, &CudaApi::eventDestroy> {
  using Owned::Owned;

  bool reached() override {
    const int result = context->api().eventQuery(value);
    if (result != CudaApi::notReady) checkCuda(result, "queued work");
    return result == 0;
  }
};

class CudaProgram final : public BuiltProgram {
 public:
  CudaProgram(const SharedContext& context, std::string binary)
      : binary_(std::move(binary)), code_(std::make_shared<CudaModule>(context)) {
    checkCuda(context->api().moduleLoadData(&code_->value, binary_.data()), "loading the kernels", Status::kernelBuild);
  }

  std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 localBytes) override {
    auto result = std::make_unique<CudaKernel>();
    result->code = code_;
    result->groupSize = groupSize;
    result->localBytes = localBytes;
    const CudaApi& api = code_->context->api();
    const std::string doing = "loading the kernel " + name;
    checkCuda(api.moduleGetFunction(&result->function, code_->value, name.c_str()), doing, Status::kernelBuild);
    checkCuda(
        api.funcSetAttribute(result->function, CudaApi::functionMaxDynamicSharedBytes, static_cast<int>(localBytes)),
        doing, Status::kernelBuild);
    const auto fact = [&](CudaApi::FunctionAttribute which) {
      int value = 0;
      checkCuda(api.funcGetAttribute(&value, which, result->function), doing, Status::kernelBuild);
      return static_cast<u32>(value);
    };
    result->facts = {fact(CudaApi::functionMaxThreads), fact(CudaApi::functionRegisters),
                     fact(CudaApi::functionLocalBytes)};
    return result;
  }

  std::string binary() override { return binary_; }

 private:
  std::string binary_;
  std::shared_ptr<CudaModule> code_;
};

class CudaDriver final : public Driver {
 public:
  CudaDriver(int device, Capabilities capabilities, Nvrtc nvrtc)
      : capabilities_(std::move(capabilities)),
        nvrtc_(std::move(nvrtc)),
        context_(std::make_shared<CudaContext>(cu(), device)),
        stream_(context_, capabilities_.overlapsKernels) {}

  const Capabilities& capabilities() const override { return capabilities_; }

  u64 freeBytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    checkCuda(api().memGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  std::string portFile() const override { return "cl/port/cuda.cl"; }

  std::string buildOptions(u32 /*maxRegisters*/) const override {
    return Nvrtc::optionsFor(capabilities_.nvidiaArchitecture);
  }

  std::unique_ptr<BuiltProgram> build(const std::string& text, const std::string& options) override {
    return load(nvrtc_.compile(text, options), options);
  }

  std::unique_ptr<BuiltProgram> load(const std::string& binary, const std::string& /*options*/) override {
    return std::make_unique<CudaProgram>(context_, binary);
  }

  std::unique_ptr<Memory> allocateZeroed(u64 bytes) override {
    auto memory = std::make_unique<CudaMemory>(context_);
    checkCuda(api().memAlloc(&memory->value, bytes), fmt::format("allocating {} MiB", ceilDiv(bytes, mebibyte)));
    checkCuda(api().memsetD32Async(memory->value, 0, bytes / 4, stream_.flushed()), "zeroing memory");
    return memory;
  }

  std::span<std::byte> allocateStaging(std::size_t bytes) override {
    checkCuda(api().memAllocHost(&staging_.value, bytes), "allocating page-locked memory");
    return {static_cast<std::byte*>(staging_.value), bytes};
  }

  void write(Memory& to, u64 offset, std::span<const std::byte> from) override {
    checkCuda(api().memcpyHtoDAsync(addressOf(to) + offset, from.data(), from.size(), stream_.flushed()), "a write");
  }

  void read(std::span<std::byte> to, const Memory& from, u64 offset) override {
    checkCuda(api().memcpyDtoHAsync(to.data(), addressOf(from) + offset, to.size(), stream_.flushed()), "a read");
  }

  void copy(Memory& to, const Memory& from, u64 bytes) override {
    checkCuda(api().memcpyDtoDAsync(addressOf(to), addressOf(from), bytes, stream_.flushed()), "a copy");
  }

  bool launch(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    return stream_.launch(static_cast<CudaKernel&>(kernel), groups, arguments);
  }

  std::unique_ptr<Fence> fence() override {
    auto fence = std::make_unique<CudaFence>(context_);
    checkCuda(api().eventCreate(&fence->value, CudaApi::eventWithoutTiming), "making an event");
    checkCuda(api().eventRecord(fence->value, stream_.flushed()), "queued work");
    return fence;
  }

 private:
  const CudaApi& api() const { return context_->api(); }

  Capabilities capabilities_;
  Nvrtc nvrtc_;
  SharedContext context_;
  CudaStream stream_;
  Owned<void*, &CudaApi::memFreeHost> staging_{context_};
};

Candidate describeCuda(int ordinal) {
  const auto ask = [](int result) { checkCuda(result, "describing a device"); };
  int device = 0;
  ask(cu().deviceGet(&device, ordinal));
  const auto attribute = [&](CudaApi::Attribute which) {
    int value = 0;
    ask(cu().deviceGetAttribute(&value, which, device));
    return static_cast<u32>(value);
  };
  std::array<char, 256> name{};
  std::size_t memory = 0;
  int version = 0;
  Candidate candidate;
  ask(cu().deviceGetName(name.data(), name.size() - 1, device));
  ask(cu().deviceTotalMem(&memory, device));
  ask(cu().driverGetVersion(&version));
  ask(cu().deviceGetUuid(candidate.uuid.data(), device));
  Capabilities& capabilities = candidate.capabilities;
  capabilities = {.name = name.data(),
                  .gpu = true,
                  .fp64 = true,
                  .compilesInParallel = true,
                  .overlapsKernels = attribute(CudaApi::computeMajor) >= 9,
                  .vendor = Vendor::nvidia,
                  .nvidiaArchitecture = 10 * attribute(CudaApi::computeMajor) + attribute(CudaApi::computeMinor),
                  .computeUnits = attribute(CudaApi::multiprocessors),
                  .waveSize = attribute(CudaApi::warpSize),
                  .maxGroupSize = attribute(CudaApi::maxThreadsPerBlock),
                  .localBytes = attribute(CudaApi::maxSharedBytesOptIn),
                  .cacheBytes = attribute(CudaApi::l2Bytes),
                  .memoryBytes = memory,
                  .maxAllocationBytes = memory,
                  .pciAddress = pciAddressOf(attribute(CudaApi::pciDomain), attribute(CudaApi::pciBus),
                                             attribute(CudaApi::pciDevice), 0),
                  .uniqueId = uniqueIdOf(candidate.uuid)};
  if (const auto nvrtc = Nvrtc::find(version / 1000, capabilities.nvidiaArchitecture)) {
    capabilities.driver = fmt::format("CUDA {}.{}, NVRTC {}", version / 1000, version % 1000 / 10, nvrtc->version());
    candidate.open = [=] { return std::make_unique<CudaDriver>(device, capabilities, *nvrtc); };
  } else {
    candidate.obstacle = fmt::format("install NVRTC, of a release from 12.4 to {}.x that knows sm_{}", version / 1000,
                                     capabilities.nvidiaArchitecture);
  }
  return candidate;
}

}  // namespace

std::vector<Candidate> cudaCandidates() {
  int count = 0;
  if (CudaApi::get() == nullptr || cu().deviceGetCount(&count) != 0) return {};
  std::vector<Candidate> candidates;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      candidates.push_back(describeCuda(ordinal));
    } catch (const Error&) {  // one broken card must not hide the others
    }
  }
  return candidates;
}

}  // namespace nightjar
