#include "device/cuda_stream.h"

#include <utility>

namespace nightjar {

CudaKernel::~CudaKernel() {
  if (launchedOn != nullptr) launchedOn->dropChain();
}

CudaStream::CudaStream(const SharedContext& context, bool overlap) : context_(context), overlap_(overlap) {
  checkCuda(context->api().streamCreate(&stream_.value, CudaApi::streamNonBlocking), "making a queue");
}

bool CudaStream::launch(CudaKernel& kernel, u32 groups, std::span<const Argument> arguments) {
  Launch& next = held_.at(heldCount_++);
  next.function = kernel.function;
  next.groups = groups;
  next.groupSize = kernel.groupSize;
  next.localBytes = kernel.localBytes;
  next.bytes.clear();
  next.offsets.clear();
  for (const Argument& argument : arguments) {
    const auto bytes = argument.memory != nullptr
                           ? std::as_bytes(std::span<const CudaApi::Address>(&addressOf(*argument.memory), 1))
                           : std::span(static_cast<const std::byte*>(argument.value), argument.size);
    next.offsets.push_back(next.bytes.size());
    next.bytes.insert(next.bytes.end(), bytes.begin(), bytes.end());
  }

  // The first launch of a kernel may be refused for lack of resources, which its caller can do something about.
  if (std::exchange(kernel.launchedOn, this) == nullptr) {
    flushed();
    return true;
  }
  if (heldCount_ < chainLength) return false;
  sendChain();
  return true;
}

CudaApi::Handle CudaStream::flushed() {
  CudaApi::LaunchAttribute overlap{CudaApi::launchProgrammaticSerialization, {1}};
  for (const Launch& launch : std::span(held_).first(std::exchange(heldCount_, 0))) {
    const CudaApi::KernelNode node = describe(launch);
    const CudaApi::LaunchConfig config{node.grid,     node.block, node.sharedBytes,
                                       stream_.value, &overlap,   overlap_ ? 1U : 0U};
    const int result = context_->api().launchKernelEx(&config, node.function, node.arguments, nullptr);
    const bool tooLarge = result == CudaApi::launchOutOfResources || result == CudaApi::invalidValue;
    checkCuda(result, "a launch", tooLarge ? Status::kernelBuild : Status::hardware);
  }
  return stream_.value;
}

CudaApi::KernelNode CudaStream::describe(const Launch& launch) {
  pointers_.clear();
  for (const std::size_t offset : launch.offsets) pointers_.push_back(&launch.bytes[offset]);
  return {launch.function, {launch.groups, 1, 1}, {launch.groupSize, 1, 1}, launch.localBytes, pointers_.data()};
}

std::unique_ptr<CudaStream::Chain> CudaStream::buildChain() {
  auto chain = std::make_unique<Chain>(context_);
  const CudaApi& api = context_->api();
  const auto check = [](int result) { checkCuda(result, "making a graph"); };
  const bool overlap = overlap_ && api.graphAddDependencies != nullptr;
  check(api.graphCreate(&chain->graph.value, 0));
  for (std::size_t i = 0; i < chainLength; ++i) {
    const CudaApi::KernelNode node = describe(held_.at(i));
    const Handle* const before = i > 0 ? &chain->nodes.at(i - 1) : nullptr;
    check(api.graphAddKernelNode(&chain->nodes.at(i), chain->graph.value, before, i > 0 && !overlap ? 1 : 0, &node));
    if (i > 0 && overlap)
      check(api.graphAddDependencies(chain->graph.value, before, &chain->nodes.at(i), &CudaApi::overlapping, 1));
  }
  check(api.graphInstantiate(&chain->runnable.value, chain->graph.value, 0));
  chain->launches = held_;
  return chain;
}

// Rewriting a node does not touch the runs that were sent before.
void CudaStream::sendChain() {
  heldCount_ = 0;
  if (!chain_) chain_ = buildChain();
  const CudaApi& api = context_->api();
  for (std::size_t i = 0; i < chainLength; ++i) {
    if (held_.at(i) == chain_->launches.at(i)) continue;
    const CudaApi::KernelNode node = describe(held_.at(i));
    checkCuda(api.graphExecKernelNodeSetParams(chain_->runnable.value, chain_->nodes.at(i), &node), "a launch");
    std::swap(held_.at(i), chain_->launches.at(i));
  }
  checkCuda(api.graphLaunch(chain_->runnable.value, stream_.value), "a launch");
}

}  // namespace nightjar
