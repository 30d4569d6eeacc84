// A CUDA stream that sends long runs of launches as graphs. Sent one by one, each launch costs the host microseconds,
// which is a tenth of a core at a large exponent and the limit of speed at a small one.
//
// Launches are held back until they fill a graph. There is one graph, a chain, and only those of its nodes are
// rewritten that differ from the run before. In a loop of squarings none do.
#pragma once

#include "device/cuda_objects.h"

namespace nightjar {

class CudaStream;

// Once launched, it may be released only while its stream is idle.
struct CudaKernel final : Kernel {
  ~CudaKernel() override;

  std::shared_ptr<CudaModule> code;
  CudaApi::Handle function = nullptr;
  u32 groupSize = 0;
  u32 localBytes = 0;
  CudaStream* launchedOn = nullptr;
};

class CudaStream {
 public:
  static constexpr std::size_t chainLength = 128;

  // With `overlap`, a kernel starts while the one before it still runs; see awaitEarlierKernels in cl/port/cuda.cl.
  CudaStream(const SharedContext& context, bool overlap);

  // As Driver::launch.
  bool launch(CudaKernel& kernel, u32 groups, std::span<const Argument> arguments);

  // Sends whatever is held back, and returns the stream for work that is to follow it.
  CudaApi::Handle flushed();

  // The graph must not outlive its kernels: new code could get the same handles, and it would go on running the old.
  void dropChain() { chain_.reset(); }

 private:
  using Handle = CudaApi::Handle;

  struct Launch {
    Handle function = nullptr;
    u32 groups = 0, groupSize = 0, localBytes = 0;
    std::vector<std::byte> bytes;
    std::vector<std::size_t> offsets;  // of the arguments in `bytes`

    bool operator==(const Launch&) const = default;
  };

  struct Chain {
    explicit Chain(const SharedContext& context) : graph(context), runnable(context) {}

    Owned<Handle, &CudaApi::graphDestroy> graph;
    Owned<Handle, &CudaApi::graphExecDestroy> runnable;
    std::array<Handle, chainLength> nodes{};
    std::array<Launch, chainLength> launches;  // what the runnable's nodes hold
  };

  CudaApi::KernelNode describe(const Launch& launch);  // good until the next call
  std::unique_ptr<Chain> buildChain();
  void sendChain();

  SharedContext context_;
  bool overlap_;
  std::array<Launch, chainLength> held_;
  std::size_t heldCount_ = 0;
  std::vector<const void*> pointers_;
  Owned<Handle, &CudaApi::streamDestroy> stream_{context_};
  std::unique_ptr<Chain> chain_;
};

}  // namespace nightjar
