#include "base/system/system.h"
#include "device/survey.h"

namespace nightjar {
namespace {

Survey surveyThisComputer() {
  const std::vector<Candidate> cuda = cudaCandidates();
  return {cuda, openclCandidates(cuda), graphicsVendors()};
}

}  // namespace

std::vector<Capabilities> listDevices() { return surveyThisComputer().devices(); }

std::vector<std::string> listObstacles() { return surveyThisComputer().obstacles(); }

FoundDevice findDevice(const DeviceOptions& options) { return surveyThisComputer().find(options); }

std::string summaryOf(const Capabilities& device) {
  return fmt::format("{} ({}, {:.1f} GiB{}; {})", device.name, device.gpu ? "GPU" : "CPU",
                     static_cast<double>(device.memoryBytes) / (1 << 30), device.fp64 ? "" : ", no FP64",
                     device.driver);
}

}  // namespace nightjar
