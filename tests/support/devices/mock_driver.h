// A driver that computes nothing, and can hang, fail and count.
#pragma once

#include <algorithm>
#include <mutex>

#include "device/driver.h"

namespace nightjar {

struct MockState {
  Capabilities capabilities{.name = "Mock", .driver = "1", .memoryBytes = 1 << 30, .maxAllocationBytes = 1 << 28};
  bool hung = false;
  bool failed = false;
  bool refusesMemory = false;
  bool refusesBinaries = false;
  KernelFacts facts;
  std::function<void()> onBuild, onLaunch;
  int builds = 0;
  int releases = 0;
  u64 launchesSentTogether = 1;
  u64 launched = 0;
  u64 completed = 0;
  u64 mostAhead = 0;
  std::string options;
  std::string loaded;
  std::vector<std::string> texts;  // that were built
};

template <class Base>
struct Counted : Base {
  explicit Counted(MockState& shared) : state(shared) {}
  ~Counted() override { ++state.releases; }
  MockState& state;
};

// Reached at the second look, so that every batch is waited for.
struct MockFence : Counted<Fence> {
  using Counted::Counted;
  bool reached() override {
    if (state.failed) throw Error(Status::hardware, "the card fell off the bus");
    if (state.hung || ++looks < 2) return false;
    state.completed = after;
    return true;
  }
  u64 after = state.launched;
  int looks = 0;
};

struct MockProgram : Counted<BuiltProgram> {
  using Counted::Counted;
  std::unique_ptr<Kernel> kernel(const std::string&, u32, u32) override {
    auto made = std::make_unique<Counted<Kernel>>(state);
    made->facts = state.facts;
    return made;
  }
  std::string binary() override { return "machine code"; }
};

struct MockDriver : Counted<Driver> {
  using Counted::Counted;
  const Capabilities& capabilities() const override { return state.capabilities; }
  u64 freeBytes() override { return state.capabilities.memoryBytes; }
  std::string portFile() const override { return "cl/port/opencl.cl"; }
  std::string buildOptions(u32) const override { return state.options; }
  std::unique_ptr<BuiltProgram> build(const std::string& text, const std::string&) override {
    const std::scoped_lock lock(building);
    ++state.builds;
    state.texts.push_back(text);
    if (state.onBuild) state.onBuild();
    return std::make_unique<MockProgram>(state);
  }
  std::unique_ptr<BuiltProgram> load(const std::string& binary, const std::string&) override {
    if (state.refusesBinaries) throw BuildFailure("invalid binary");
    state.loaded = binary;
    return std::make_unique<MockProgram>(state);
  }
  std::unique_ptr<Memory> allocateZeroed(u64) override {
    if (state.refusesMemory) throw Error(Status::memory, "refused");
    return std::make_unique<Counted<Memory>>(state);
  }
  std::span<std::byte> allocateStaging(std::size_t bytes) override {
    staging.reset(new std::byte[bytes]);  // NOLINT(modernize-make-unique): most of it is never touched
    return {staging.get(), bytes};
  }
  void write(Memory&, u64, std::span<const std::byte>) override {}
  void read(std::span<std::byte> to, const Memory&, u64) override { std::ranges::fill(to, std::byte{}); }
  void copy(Memory&, const Memory&, u64) override {}
  bool launch(Kernel&, u32, std::span<const Argument>) override {
    if (state.onLaunch) state.onLaunch();
    state.mostAhead = std::max(state.mostAhead, ++state.launched - state.completed);
    return state.launched % state.launchesSentTogether == 0;
  }
  std::unique_ptr<Fence> fence() override { return std::make_unique<MockFence>(state); }

  std::mutex building;
  std::unique_ptr<std::byte[]> staging;
};

}  // namespace nightjar
