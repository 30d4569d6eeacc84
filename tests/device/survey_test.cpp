// Which devices are offered, and what is said of the others, for drivers that the test machine lacks.
#include "device/survey.h"

#include <gmock/gmock.h>

#include "support/expect_error.h"
#include "support/system/system.h"

namespace nightjar {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr u32 nvidiaOnBus = 0x10de, amdOnBus = 0x1002, serverConsoleOnBus = 0x1a03;

Candidate seen(const char* driver, Vendor vendor, const char* obstacle = "") {
  const bool gpu = vendor != Vendor::other;
  Candidate candidate{{.name = gpu ? "Card" : "CPU", .driver = driver, .gpu = gpu, .vendor = vendor},
                      {static_cast<char>(vendor)}};
  candidate.obstacle = obstacle;
  if (candidate.obstacle.empty()) candidate.open = [] { return nullptr; };
  return candidate;
}

std::vector<std::string> driversOf(const FoundDevice& found) {
  std::vector<std::string> drivers;
  for (const Route& route : found.routes) drivers.push_back(route.capabilities.driver);
  return drivers;
}

TEST(Survey, ACardThatBothBackEndsSeeIsOneDeviceWithTwoRoutes) {
  const Survey survey({seen("CUDA", Vendor::nvidia)}, {seen("PoCL", Vendor::other), seen("OpenCL", Vendor::nvidia)},
                      {nvidiaOnBus, serverConsoleOnBus});
  EXPECT_EQ(survey.devices().size(), 2);
  EXPECT_THAT(driversOf(survey.find({})), ElementsAre("CUDA", "OpenCL"));
  EXPECT_THAT(driversOf(survey.find({.backend = Backend::opencl})), ElementsAre("OpenCL"));
  EXPECT_THAT(driversOf(survey.find({.index = 1})), ElementsAre("PoCL"));
  EXPECT_THAT(survey.obstacles(), ElementsAre());
}

TEST(Survey, EitherBackEndServesAlone) {
  const FoundDevice cuda = Survey({seen("CUDA", Vendor::nvidia)}, {}, {nvidiaOnBus}).find({});
  EXPECT_THAT(driversOf(cuda), ElementsAre("CUDA"));
  EXPECT_THAT(cuda.otherBackend, HasSubstr("OpenCL"));

  const Survey survey({seen("CUDA", Vendor::nvidia, "install NVRTC")}, {seen("OpenCL", Vendor::nvidia)}, {});
  EXPECT_THAT(driversOf(survey.find({})), ElementsAre("OpenCL"));
  EXPECT_THAT(survey.find({}).otherBackend, HasSubstr("NVRTC"));
  expectError(Status::noDevice, "NVRTC", [&] { survey.find({.backend = Backend::cuda}); });
}

TEST(Survey, NamesTheMissingPieceOfAGpuThatCannotBeUsed) {
  const Candidate cpu = seen("PoCL", Vendor::other);
  EXPECT_THAT(Survey({seen("CUDA", Vendor::nvidia, "install NVRTC")}, {cpu}, {nvidiaOnBus}).obstacles(),
              ElementsAre("Card cannot be used: install NVRTC, or else NVIDIA's OpenCL driver"));
  const char* const forAmd = onWindows ? "AMD's driver" : "ROCm";
  EXPECT_THAT(Survey({}, {cpu}, {amdOnBus, amdOnBus}).obstacles(), ElementsAre(HasSubstr(forAmd)));
  expectError(Status::noDevice, "NVIDIA's driver", [] { Survey({}, {}, {nvidiaOnBus}).find({}); });

  const Survey mesa({}, {seen("Mesa", Vendor::amd, "too slow"), cpu}, {amdOnBus});
  EXPECT_THAT(driversOf(mesa.find({})), ElementsAre("PoCL"));
  EXPECT_THAT(mesa.find({}).obstacles, testing::AllOf(HasSubstr("too slow"), HasSubstr(forAmd)));
}

TEST(Survey, IdsHaveTheFormsOfTheMakersTools) {
  EXPECT_EQ(pciAddressOf(0, 12, 0, 0), "0000:0c:00.0");
  EXPECT_EQ(uniqueIdOf({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}),
            "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f");
  EXPECT_EQ(uniqueIdOf({'3', 'c', '5', '4', 'f', '1', '6', '1', '7', '2', 'd', 'c', '7', '6', 'b', 'a'}),
            "3c54f16172dc76ba");
  EXPECT_EQ(uniqueIdOf({}), "");
}

}  // namespace
}  // namespace nightjar
