// What happens when the device or its compiler is at fault, with the real kernels behind a wrapper that breaks them.
#include "ibdwt/tune/gpu_source.h"

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <sstream>
#include <thread>

#include "base/embedded.h"
#include "ibdwt/tune/tuner.h"
#include "support/expect_error.h"
#include "support/log_capture.h"
#include "support/pattern.h"
#include "support/reference.h"
#include "support/tampered_device.h"

namespace nightjar {
namespace {

constexpr u32 smallExponent = 10007;

GpuEngineSource sourceOn(Device& device, const GpuOptions& options) {
  return {device, options, processLog(), processStop()};
}

void expectSquaresRightly(Engine& engine) {
  const mpz_class expected = prpTerm(engine.exponent(), 30);
  engine.write(Reg{0}, 3);
  engine.square(Reg{0}, 30);
  EXPECT_TRUE(engine.read(Reg{0}) == expected);
  EXPECT_TRUE(engine.health().sound());
}

TEST(GpuSource, ABrokenFusedCarryFallsBackToTheConformingOne) {
  const LogCapture log;
  TamperedDevice device;
  device.onLaunch = [](const std::string& kernel, u32& groups, auto) {
    groups = kernel == "carryColumns" ? 0 : groups;
  };
  expectSquaresRightly(*sourceOn(device, {}).create(smallExponent, {}, {}));
  EXPECT_TRUE(log.has("the fused kernels"));
  EXPECT_FALSE(log.has("the conforming kernels"));
}

TEST(GpuSource, AnyOtherKernelThatSkipsWorkStopsTheJobBeforeItStarts) {
  const LogCapture log;
  for (const std::string broken : {"squareRows", "multiplyRows", "multiplyRowsByDifference", "transformRows",
                                   "transformAndMultiplyRows", "enter", "leave", "settle", "pack"}) {
    SCOPED_TRACE(broken);
    TamperedDevice device;
    device.onLaunch = [&](const std::string& kernel, u32& groups, auto) { groups -= kernel == broken ? 1 : 0; };
    expectError(Status::hardware, "wrong answers",
                [&] { sourceOn(device, {}).create(smallExponent, {.spectra = 2}, {}); });
  }
}

TEST(GpuSource, TheEstimateCoversWhatIsAllocatedAndTheLimitHolds) {
  const Needs needs{.registers = 3, .spectra = 5};
  TamperedDevice device(1 << 20);
  GpuEngineSource source = sourceOn(device, {});
  const Estimate estimate = source.estimate(smallExponent, needs, {});
  const auto engine = source.create(smallExponent, needs, {});
  EXPECT_EQ(engine->words(), estimate.words);
  EXPECT_GE(estimate.bytes, estimate.availableBytes - device.availableBytes());
  expectError(Status::memory, "-maxAlloc", [&] { source.create(136279841, {}, {}); });
}

TEST(GpuSource, FftIsFollowedOnlyWhereItCanWork) {
  TamperedDevice device;
  const auto wordsFor = [&](const std::string& fft, u32 exponent, const Caution& caution = {}) {
    return sourceOn(device, {.fft = fft}).estimate(exponent, {}, caution).words;
  };
  const u32 usual = wordsFor("", 136279841);
  EXPECT_EQ(wordsFor("8M", 136279841), 8U << 20);
  EXPECT_GT(wordsFor("+1", 136279841), usual);
  EXPECT_EQ(wordsFor("4M", 136279841), usual);
  EXPECT_EQ(wordsFor("7.5M", smallExponent), 512);
  EXPECT_GT(wordsFor("8M", 136279841, {.longerThan = 8 << 20}), 8U << 20);
  EXPECT_EQ(wordsFor("8M", 9973), 0);
}

// Every way to a double needs one of the poisoned names or a literal with a point.
TEST(GpuSource, ADeviceWithoutFp64GetsKernelsWithoutDoubles) {
  TamperedDevice device;
  device.claimed().fp64 = false;
  device.onCompile = [](Source& source) {
    std::string text = source.prelude;
    for (const std::string& file : source.files) text += embeddedFile(file);
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      line = line.substr(0, line.find("//"));
      EXPECT_THAT(line.substr(0, line.find('"')), testing::Not(HasPattern("[0-9]\\.[0-9]")));
    }
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("__VA_ARGS__")));  // PoCL takes it, but NVIDIA's OpenCL does not
    source.prelude.insert(0,
                          "#pragma GCC poison double double2 as_double makeDouble2 lowHalf highHalf fromHalves fma\n");
  };
  expectSquaresRightly(*sourceOn(device, {}).create(smallExponent, {.spectra = 2, .correlation = 8}, {}));
  expectError(Status::noDevice, "FP64", [&] { sourceOn(device, {.exact = false}).create(smallExponent, {}, {}); });
}

TEST(GpuSource, IntegerKernelsThatDoNotCompileGiveWayToFp64UnlessTheyWereAskedFor) {
  const LogCapture log;
  TamperedDevice device;
  device.claimed().amdArchitecture = 0x1100;  // whose FP64 is slow
  device.onCompile = [](Source& source) {
    if (source.prelude.find("PAIRED") != std::string::npos) throw Error(Status::kernelBuild, "no integers here");
  };
  expectSquaresRightly(*sourceOn(device, {}).create(smallExponent, {}, {}));
  EXPECT_TRUE(log.has("no integers here; FP64 is used instead"));
  expectError(Status::kernelBuild, "no integers here",
              [&] { sourceOn(device, {.fp64 = false}).create(smallExponent, {}, {}); });
}

TEST(GpuSource, TheNumberTypeFollowsTheFp64RateUnlessOneIsNamed) {
  TamperedDevice device;
  const auto isInteger = [&](u32 architecture, const GpuOptions& options = {}) {
    device.claimed() = {.gpu = true,
                        .fp64 = true,
                        .nvidiaArchitecture = architecture,
                        .computeUnits = 100,
                        .waveSize = 32,
                        .maxGroupSize = 1024,
                        .localBytes = 99 << 10};
    return sourceOn(device, options).estimate(136279841, {}, {}).words < 7'000'000;  // too few for FP64
  };
  EXPECT_FALSE(isInteger(80));
  EXPECT_TRUE(isInteger(86));
  EXPECT_TRUE(isInteger(80, {.fp64 = false}));
  EXPECT_FALSE(isInteger(86, {.exact = false}));
  EXPECT_TRUE(isInteger(80, {.fft = "m31m61-c2x16.8.8r168h-m1-r14.16.8r255h-t4k16"}));
}

TEST(Tuner, AnotherNumberTypeWinsOnlyByBeingFaster) {
  TamperedDevice device;
  const auto planOf = [&](NumberType type) {
    return Planner(DeviceProfile(device.capabilities()), type).best({smallExponent}, 1).at(0).plan;
  };
  const Plan fp64 = planOf(NumberType::fp64);
  const Plan integer = planOf(NumberType::m61);
  for (const NumberType fast : {NumberType::fp64, NumberType::m61}) {
    u32 engines = 0;  // each starts by unpacking its one operand
    device.onLaunch = [&](const std::string& kernel, u32&, auto) {
      if (kernel == "unpack") ++engines;
      if ((engines == 1) == (fast == NumberType::m61)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    };
    Timings timings({}, device.capabilities());
    EXPECT_EQ(fasterType(device, fp64, integer, {smallExponent}, timings, Stop()), fast);
    EXPECT_EQ(timings.secondsOf(fp64).has_value(), fast == NumberType::m61);
  }
}

TEST(Tuner, RemembersOnlyPlansThatPassTheirTest) {
  for (const bool broken : {true, false}) {
    TamperedDevice device;
    device.onLaunch = [&](const std::string& kernel, u32& groups, auto) {
      groups -= broken && kernel == "squareRows" ? 1 : 0;
    };
    const Planner planner{DeviceProfile(device.capabilities())};
    Timings timings({}, device.capabilities());
    tunePlans(device, planner, {smallExponent}, {.plans = 1, .seconds = 0.05, .tolerance = 1e9}, timings, processLog(),
              Stop());
    EXPECT_EQ(timings.secondsOf(planner.best({smallExponent}, 1).at(0).plan).has_value(), !broken);
  }
}

}  // namespace
}  // namespace nightjar
