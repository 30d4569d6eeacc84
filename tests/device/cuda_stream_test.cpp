// The launches that reach a pretended driver, one by one or in graphs, are those that were asked for.
#include "device/cuda_stream.h"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <random>

namespace nightjar {
namespace {

// Every kernel here takes one block of memory and one number.
struct SeenLaunch {
  CudaApi::Handle function;
  u32 groups;
  CudaApi::Address address;
  u32 number;

  bool operator==(const SeenLaunch&) const = default;
};

struct PretendedCuda {
  std::vector<SeenLaunch> ran;
  std::deque<SeenLaunch> nodes;  // a node's handle is its address here
  u32 calls = 0;                 // that launch or rewrite something
  u32 edges = 0;
  u32 unloads = 0;
};

PretendedCuda& pretended() {
  static PretendedCuda state;
  return state;
}

SeenLaunch seenLaunch(CudaApi::Handle function, u32 groups, const void** arguments) {
  SeenLaunch seen{function, groups, 0, 0};
  std::memcpy(&seen.address, arguments[0], sizeof seen.address);
  std::memcpy(&seen.number, arguments[1], sizeof seen.number);
  return seen;
}

CudaApi pretendedApi() {
  const auto succeed = [](auto...) { return 0; };
  const auto make = [](CudaApi::Handle* handle, auto...) {
    *handle = &pretended();
    return 0;
  };
  CudaApi api{};
  api.primaryCtxRetain = make;
  api.streamCreate = api.graphCreate = make;
  api.graphInstantiate = make;
  api.primaryCtxRelease = succeed;
  api.ctxSetCurrent = api.streamDestroy = api.graphDestroy = api.graphExecDestroy = succeed;
  api.memFree = succeed;
  api.moduleUnload = [](auto) {
    ++pretended().unloads;
    return 0;
  };
  api.graphAddDependencies = [](auto...) {
    ++pretended().edges;
    return 0;
  };
  api.launchKernelEx = [](auto config, auto function, auto arguments, auto) {
    ++pretended().calls;
    pretended().ran.push_back(seenLaunch(function, config->grid[0], arguments));
    return 0;
  };
  api.graphAddKernelNode = [](auto handle, auto, auto, auto earlier, auto node) {
    pretended().edges += static_cast<u32>(earlier);
    *handle = &pretended().nodes.emplace_back(seenLaunch(node->function, node->grid[0], node->arguments));
    return 0;
  };
  api.graphExecKernelNodeSetParams = [](auto, auto handle, auto node) {
    ++pretended().calls;
    *static_cast<SeenLaunch*>(handle) = seenLaunch(node->function, node->grid[0], node->arguments);
    return 0;
  };
  api.graphLaunch = [](auto...) {
    ++pretended().calls;
    pretended().ran.insert(pretended().ran.end(), pretended().nodes.begin(), pretended().nodes.end());
    return 0;
  };
  return api;
}

class CudaLaunches : public testing::TestWithParam<bool> {
 protected:
  CudaLaunches() {
    pretended() = {};
    for (CudaKernel& kernel : kernels) {
      kernel.code = std::make_shared<CudaModule>(context);
      kernel.function = kernel.code->value = &kernel;
    }
  }

  void launch(u32 kernel, u32 groups, CudaApi::Address address, u32 number) {
    CudaMemory memory(context);
    memory.value = address;
    stream.launch(kernels.at(kernel), groups, std::array{Argument(static_cast<Memory&>(memory)), Argument(number)});
    asked.push_back({kernels.at(kernel).function, groups, address, number});
  }

  const CudaApi api = pretendedApi();
  const SharedContext context = std::make_shared<CudaContext>(api, 0);
  std::array<CudaKernel, 2> kernels;
  CudaStream stream{context, GetParam()};
  std::vector<SeenLaunch> asked;
};

INSTANTIATE_TEST_SUITE_P(WithAndWithoutOverlap, CudaLaunches, testing::Bool());

TEST_P(CudaLaunches, ArriveInOrderHoweverTheyVaryAndAreFlushed) {
  std::mt19937 random(static_cast<u32>(CudaStream::chainLength));
  const auto rarely = [&] { return random() % 20 == 0 ? 1U : 0U; };
  for (u32 i = 0; i < 20'000; ++i) {
    launch(rarely(), 1 + rarely(), 16 + rarely(), rarely());
    if (random() % 300 != 0) continue;
    stream.flushed();
    ASSERT_EQ(pretended().ran, asked);
  }
  EXPECT_EQ(pretended().edges, CudaStream::chainLength - 1);
}

TEST_P(CudaLaunches, ALoopTakesOneCallForEachGraph) {
  for (u32 i = 0; i < 10 * CudaStream::chainLength; ++i) launch(i % 2, 7, 16, i % 2);
  EXPECT_EQ(pretended().ran, asked);
  EXPECT_EQ(pretended().calls, 10);
}

// New code could otherwise get the same handle, and the graph would go on running the old.
TEST_P(CudaLaunches, CodeStaysLoadedWhileTheGraphNamesIt) {
  for (u32 i = 0; i < CudaStream::chainLength; ++i) launch(0, 1, 16, 0);
  for (u32 i = 0; i + 1 < CudaStream::chainLength; ++i) launch(1, 1, 16, 0);
  stream.flushed();
  kernels[0].code.reset();
  EXPECT_EQ(pretended().unloads, 0);
}

}  // namespace
}  // namespace nightjar
