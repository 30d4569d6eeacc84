// What is written once for all back ends, over a driver that can hang, fail and count.
#include <gtest/gtest.h>

#include "base/files.h"
#include "base/scratch_folder.h"
#include "support/devices/mock_driver.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

using namespace std::chrono_literals;

class MockDevice : public testing::Test {
 protected:
  std::unique_ptr<Device> open() {
    return manage(std::make_unique<MockDriver>(state), {.cacheDirectory = cache}, 20ms);
  }

  // Whether a fresh start had to build the source.
  bool builds(const std::string& prelude = "") {
    const int before = state.builds;
    open()->compile({.prelude = prelude});
    return state.builds > before;
  }

  static inline MockState state;  // abandoned objects point to it
  ScratchFolder scratch;
  fs::path cache = scratch.path() / "cache";
  void SetUp() override { state = {}; }
};

TEST_F(MockDevice, KeepsTheHostALittleAhead) {
  const auto device = open();
  const auto kernel = device->compile({})->kernel("k", 1, 0);
  for (int i = 0; i < 20'000; ++i) device->launch(*kernel, 1, i);
  EXPECT_LT(state.completed, state.launched);  // never drained
  EXPECT_GT(state.mostAhead, 100);
  EXPECT_LE(state.mostAhead, 512);
  device->finish();
  EXPECT_EQ(state.completed, 20'000);
}

TEST_F(MockDevice, GoesFurtherAheadOfADriverThatSendsLaunchesTogether) {
  state.launchesSentTogether = 64;
  const auto device = open();
  const auto kernel = device->compile({})->kernel("k", 1, 0);
  for (int i = 0; i < 100'000; ++i) device->launch(*kernel, 1, i);
  EXPECT_GT(state.mostAhead, 1000);
  EXPECT_LE(state.mostAhead, 8192);
}

TEST_F(MockDevice, CountsTheLaunchesThatACopyMakesItSendOneByOne) {
  state.launchesSentTogether = ~u64{0};
  const auto device = open();
  const auto kernel = device->compile({})->kernel("k", 1, 0);
  const auto from = device->allocate(16);
  const auto to = device->allocate(16);
  for (int i = 0; i < 100'000; ++i) {
    device->launch(*kernel, 1, i);
    if (i % 8 == 0) device->copy(*to, *from, 16);
  }
  EXPECT_LE(state.mostAhead, 512);
}

TEST_F(MockDevice, AHangBecomesAnErrorAndNothingIsReleased) {
  {
    const auto device = open();
    const auto program = device->compile({});
    const auto kernel = program->kernel("k", 1, 0);
    const auto memory = device->allocate(16);
    state.hung = true;
    state.releases = 0;
    expectError(Status::hardware, "Mock has hung", [&] {
      for (;;) device->launch(*kernel, 1, *memory);
    });
    expectError(Status::hardware, "Mock has hung", [&] { device->download<u32>(*memory, 4); });
    expectError(Status::hardware, "Mock has hung", [&] { device->finish(); });
  }
  EXPECT_EQ(state.releases, 0);
}

TEST_F(MockDevice, AHangMetInADestructorIsReportedByTheNextCall) {
  const auto device = open();
  auto memory = device->upload(std::vector<u32>(4));
  state.hung = true;
  memory.reset();
  expectError(Status::hardware, "Mock has hung", [&] { device->allocate(16); });
}

TEST_F(MockDevice, AFailedQueueStaysFailed) {
  const auto device = open();
  const auto memory = device->allocate(16);
  state.failed = true;
  expectError(Status::hardware, "fell off", [&] { device->download<u32>(*memory, 4); });
  state.failed = false;
  expectError(Status::hardware, "fell off", [&] { device->download<u32>(*memory, 4); });
}

TEST_F(MockDevice, ARefusedAllocationCostsNothing) {
  const auto device = open();
  const u64 before = device->availableBytes();
  expectError(Status::memory, "in one block", [&] { device->allocate((1 << 28) + 1); });
  state.refusesMemory = true;
  expectError(Status::memory, "refused", [&] { device->allocate(16); });
  EXPECT_EQ(device->availableBytes(), before);
  state.refusesMemory = false;
  EXPECT_NE(device->allocate(16), nullptr);
}

TEST_F(MockDevice, TheCacheIsKeyedBySourceOptionsDeviceAndDriver) {
  EXPECT_TRUE(builds());
  EXPECT_FALSE(builds());
  EXPECT_EQ(state.loaded, "machine code");
  EXPECT_TRUE(builds("// changed"));
  for (std::string* part : {&state.options, &state.capabilities.name, &state.capabilities.driver}) {
    *part += "2";
    EXPECT_TRUE(builds()) << *part;
    EXPECT_FALSE(builds()) << *part;
  }
}

TEST_F(MockDevice, ADamagedCacheFileIsRebuilt) {
  builds();
  const fs::path file = listFolder(cache).at(0);
  const std::string whole = readFile(file, 1000);
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 1), whole + "x", "x" + whole}) {
    replaceFile(file, damaged);
    EXPECT_TRUE(builds());
    EXPECT_EQ(state.loaded, "");
    EXPECT_EQ(readFile(file, 1000), whole);
  }
  state.refusesBinaries = true;
  EXPECT_TRUE(builds());
}

TEST_F(MockDevice, AnUnwritableCacheIsNoError) {
  replaceFile(cache, "a file where the folder should be");
  EXPECT_TRUE(builds());
  EXPECT_TRUE(builds());
}

TEST_F(MockDevice, TheCacheDropsWhatWasUsedLeastRecently) {
  builds();
  const fs::path first = listFolder(cache).at(0);
  for (int i = 0; i < 450; ++i) {
    const fs::path old = cache / fmt::format("{}.kernels", i);
    fs::copy_file(first, old);
    fs::last_write_time(old, fs::last_write_time(first) - 1h);
  }
  builds("// another");
  EXPECT_EQ(listFolder(cache).size(), 400);
  EXPECT_FALSE(builds());
}

}  // namespace
}  // namespace nightjar
