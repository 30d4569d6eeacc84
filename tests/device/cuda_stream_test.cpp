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
  u32 graphs = 0;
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
  api.streamCreate = make;
  api.graphInstantiate = make;
  api.primaryCtxRelease = succeed;
  api.ctxSetCurrent = api.streamDestroy = api.graphDestroy = api.graphExecDestroy = succeed;
  api.memFree = succeed;
  api.graphCreate = [](auto handle, auto) {
    ++pretended().graphs;
    pretended().nodes.clear();
    *handle = &pretended();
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
    for (u32 i = 0; i < kernels.size(); ++i) load(i);
  }

  void load(u32 kernel) {
    kernels.at(kernel) = std::make_unique<CudaKernel>();
    kernels.at(kernel)->function = &kernels.at(kernel);
    launch(kernel, 1, 16, 0);
  }

  void launch(u32 kernel, u32 groups, CudaApi::Address address, u32 number) {
    CudaMemory memory(context);
    memory.value = address;
    stream.launch(*kernels.at(kernel), groups, std::array{Argument(static_cast<Memory&>(memory)), Argument(number)});
    asked.push_back({kernels.at(kernel)->function, groups, address, number});
  }

  const CudaApi api = pretendedApi();
  const SharedContext context = std::make_shared<CudaContext>(api, 0);
  CudaStream stream{context, GetParam()};
  std::array<std::unique_ptr<CudaKernel>, 2> kernels;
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
  EXPECT_EQ(pretended().calls, kernels.size() + 10);
}

TEST_P(CudaLaunches, AKernelsFirstLaunchIsNotHeldBack) { EXPECT_EQ(pretended().ran, asked); }

TEST_P(CudaLaunches, NewCodeWithAnOldHandleGetsANewGraph) {
  for (u32 graphs = 1; graphs <= 2; ++graphs) {
    for (u32 i = 0; i < CudaStream::chainLength; ++i) launch(0, 1, 16, 0);
    EXPECT_EQ(pretended().graphs, graphs);
    load(0);
  }
  EXPECT_EQ(pretended().ran, asked);
}

}  // namespace
}  // namespace nightjar
