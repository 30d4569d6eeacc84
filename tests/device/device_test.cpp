// The Device on whatever is device 0: PoCL in CI.
#include "device/device.h"

#include <gmock/gmock.h>

#include <numeric>

#include "base/files.h"
#include "base/scratch_folder.h"
#include "device/compiler.h"
#include "device/cuda_api.h"
#include "device/mirror_kernel.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

TEST(Device, RunsKernelsInOrderWithChangingArguments) {
  const auto device = openDevice({});
  const auto kernel = device->compile({.prelude = mirrorKernel})->kernel("mirror", 32, 128);
  std::vector<u32> expected(64);
  std::iota(expected.begin(), expected.end(), 0);
  const auto values = device->upload(expected);
  for (u32 i = 0; i < 1001; ++i) {
    const auto other = i % 100 == 0 ? device->allocate(256) : nullptr;  // likely at the address of the one before
    if (other) {
      device->launch(*kernel, 2, *other, i / 3);
      ASSERT_EQ(device->download<u32>(*other, 64), std::vector<u32>(64, i / 3));
    }
    device->launch(*kernel, 2, *values, i / 3);
    const std::vector<u32> before = expected;
    for (u32 j = 0; j < 64; ++j) expected[j] = before[j ^ 31] * 3 + i / 3;
  }
  EXPECT_EQ(device->download<u32>(*values, 64), expected);
}

// Every exchange of the transform is of this form. PoCL 7.1 gets it wrong, unless startProgram has told it not to.
TEST(Device, AValueReadBeforeABarrierOutlivesItsPlace) {
  const auto device = openDevice({});
  const auto kernel = device
                          ->compile({.prelude = R"(
    KERNEL(32) swapTwice(GLOBAL uint* values) {
      LOCAL_ARRAY(uint, exchange, 32);
      exchange[threadIndex()] = threadIndex();
      syncGroup();
      const uint mirror = exchange[31 - threadIndex()];
      syncGroup();
      exchange[threadIndex()] = mirror;
      syncGroup();
      values[threadIndex()] = exchange[31 - threadIndex()];
    })"})
                          ->kernel("swapTwice", 32, 128);
  const auto values = device->allocate(128);
  device->launch(*kernel, 1, *values);
  std::vector<u32> expected(32);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(device->download<u32>(*values, 32), expected);
}

TEST(Device, MovesBlocksOfAnySize) {
  const auto device = openDevice({});
  for (const std::size_t count : {0U, 1U, 1U << 19, (9U << 20) + 3}) {
    std::vector<u32> values(count);
    std::iota(values.begin(), values.end(), 7);
    const auto copy = device->allocate(count * 4);
    EXPECT_TRUE(device->download<u32>(*copy, count) == std::vector<u32>(count)) << count;
    device->copy(*copy, *device->upload(values), count * 4);
    EXPECT_TRUE(device->download<u32>(*copy, count) == values) << count;
    EXPECT_THROW(device->download<u32>(*copy, count + 1), std::out_of_range);
  }
}

TEST(Device, BoundsMemoryAndCountsWhatIsFreed) {
  const auto device = openDevice({.maxBytes = 10 << 20});
  auto first = device->allocate(6 << 20);
  EXPECT_EQ(device->availableBytes(), 4 << 20);
  expectError(Status::memory, "4 of the 10 MiB", [&] { device->allocate(6 << 20); });
  first.reset();
  first = device->allocate(10 << 20);
  device->limitMemory(3 << 20);
  EXPECT_EQ(device->availableBytes(), 0);
  first.reset();
  EXPECT_EQ(device->availableBytes(), 3 << 20);
  device->limitMemory(0);
  EXPECT_EQ(device->availableBytes(), 10 << 20);
}

TEST(Device, PicksABoundBelowItsMemory) {
  const auto device = openDevice({});
  EXPECT_GT(device->availableBytes(), 0);
  EXPECT_LT(device->availableBytes(), device->capabilities().memoryBytes);
}

TEST(Device, NamesABadIndex) {
  const auto count = static_cast<u32>(listDevices().size());
  expectError(Status::noDevice, "there is no device", [&] { openDevice({.index = count}); });
}

TEST(Device, NamesTheLineOfAFailedBuild) {
  const auto device = openDevice({.backend = Backend::opencl});
  expectError(Status::kernelBuild, "prelude:2", [&] { device->compile({.prelude = "\nconstant int x = unknown;"}); });
}

TEST(Device, RunsKernelsFromTheCacheAndFromATruncatedOne) {
  const ScratchFolder cache;
  for (int start = 0; start < 3; ++start) {
    if (start == 2) fs::resize_file(listFolder(cache.path()).at(0), 100);
    const auto device = openDevice({.cacheDirectory = cache.path()});
    const auto values = device->allocate(128);
    device->launch(*device->compile({.prelude = mirrorKernel})->kernel("mirror", 32, 128), 1, *values, 5U);
    EXPECT_EQ(device->download<u32>(*values, 32), std::vector<u32>(32, 5));
    EXPECT_GT(fs::file_size(listFolder(cache.path()).at(0)), 100);
  }
}

TEST(Compiler, EachMakersIsToldTheCapOnRegistersInItsOwnWay) {
  using testing::HasSubstr;
  EXPECT_THAT(openclOptions({.nvidiaArchitecture = 89}, 96), HasSubstr("maxrregcount=96"));

  const auto textFor = [](u32 gfx) {
    return assemble({.maxRegisters = 128}, "cl/port/opencl.cl",
                    {.gpu = true, .vendor = Vendor::amd, .amdArchitecture = gfx});
  };
  EXPECT_THAT(textFor(0x906), HasSubstr("LEAST_WAVES 2\n"));
  EXPECT_THAT(textFor(0x942), HasSubstr("LEAST_WAVES 4\n"));
  EXPECT_THAT(textFor(0x1100), HasSubstr("LEAST_WAVES 10\n"));  // 1536 registers, in blocks of 24

  const auto doublesRegisters = [](u32 maxGroupSize, u32 cap) {
    return openclOptions({.gpu = true, .vendor = Vendor::intel, .maxGroupSize = maxGroupSize}, cap)
        .ends_with("GRF-per-thread");
  };
  EXPECT_TRUE(doublesRegisters(1024, 255));
  EXPECT_FALSE(doublesRegisters(1024, 128));
  EXPECT_FALSE(doublesRegisters(512, 255));
}

TEST(Nvrtc, CompilesThePortingLayerAndNamesErrors) {
  const auto nvrtc = Nvrtc::find(13, 90);
  if (!nvrtc) GTEST_SKIP() << "NVRTC is not installed";
  const auto compile = [&](const std::string& text) {
    return nvrtc->compile(assemble({.prelude = text}, "cl/port/cuda.cl", {.nvidiaArchitecture = 90}),
                          Nvrtc::optionsFor(90));
  };
  EXPECT_EQ(compile(mirrorKernel).substr(1, 3), "ELF");
  EXPECT_THROW(compile("int x = unknown;"), BuildFailure);
  EXPECT_FALSE(Nvrtc::find(13, 11));
}

}  // namespace
}  // namespace nightjar
