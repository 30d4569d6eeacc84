#include "device/survey.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/system/system.h"

namespace nightjar {
namespace {

std::string driverToInstall(Vendor vendor) {
  const auto advice = [](std::string_view maker, std::string_view separately) {
    return fmt::format("An {} GPU is present, but no OpenCL driver for it answers: install {}", maker,
                       driversIncludeOpenCl ? fmt::format("{}'s driver for the card", maker) : separately);
  };
  switch (vendor) {
    case Vendor::nvidia:
      return advice("NVIDIA", "NVIDIA's driver with its OpenCL library, or pass the GPU into the container");
    case Vendor::amd: return advice("AMD", "ROCm's (rocm-opencl-icd), and join the group that owns /dev/kfd");
    case Vendor::intel: return advice("Intel", "intel-opencl-icd, and join the group that owns /dev/dri/renderD128");
    case Vendor::other: break;
  }
  return "";
}

}  // namespace

Survey::Survey(const std::vector<Candidate>& cuda, const std::vector<Candidate>& opencl,
               const std::vector<u32>& onBus) {
  std::vector<Vendor> explained{Vendor::other};  // by a card that works, or by an obstacle
  for (const Candidate& candidate : opencl) {
    if (candidate.open) {
      cards_.push_back({.opencl = candidate});
      if (candidate.capabilities.gpu) explained.push_back(candidate.capabilities.vendor);
    } else {
      obstacles_.push_back(fmt::format("{} cannot be used: {}", candidate.capabilities.name, candidate.obstacle));
    }
  }
  for (const Candidate& candidate : cuda) {
    explained.push_back(Vendor::nvidia);
    const auto twin = std::ranges::find(cards_, candidate.uuid, [](const Sighting& card) { return card.opencl.uuid; });
    if (twin != cards_.end()) {
      twin->cuda = candidate;
    } else if (candidate.open) {
      cards_.push_back({.cuda = candidate});
    } else {
      obstacles_.push_back(fmt::format("{} cannot be used: {}, or else NVIDIA's OpenCL driver",
                                       candidate.capabilities.name, candidate.obstacle));
    }
  }
  for (const u32 number : onBus) {
    const Vendor vendor = vendorOf(number);
    if (std::ranges::count(explained, vendor) == 0) obstacles_.push_back(driverToInstall(vendor));
    explained.push_back(vendor);
  }
  std::stable_partition(cards_.begin(), cards_.end(), [](const Sighting& card) { return card.capabilities().gpu; });
}

std::vector<Capabilities> Survey::devices() const {
  std::vector<Capabilities> devices;
  for (const Sighting& card : cards_) devices.push_back(card.capabilities());
  return devices;
}

FoundDevice Survey::find(const DeviceOptions& options) const {
  FoundDevice found{.obstacles = fmt::format("{}", fmt::join(obstacles_, ". "))};
  if (cards_.empty()) {
    throw Error(
        Status::noDevice, "no OpenCL device was found{}",
        obstacles_.empty() ? ": install the GPU's OpenCL driver, or PoCL to run on the CPU" : ". " + found.obstacles);
  }
  if (options.index >= cards_.size()) {
    throw Error(Status::noDevice, "there is no device {}: the last is device {}, and -h lists them", options.index,
                cards_.size() - 1);
  }
  const Sighting& card = cards_[options.index];
  const auto offer = [&](const Candidate& candidate, Backend backend) {
    if (!candidate.open || (options.backend != Backend::automatic && options.backend != backend)) return;
    // A CPU device may take minutes over one kernel, which it also compiles at the first launch.
    const std::chrono::minutes patience(candidate.capabilities.gpu ? 1 : 30);
    found.routes.push_back({candidate.capabilities, [=] { return manage(candidate.open(), options, patience); }});
  };
  offer(card.cuda, Backend::cuda);
  offer(card.opencl, Backend::opencl);
  if (found.routes.empty()) {
    throw Error(Status::noDevice, "{} cannot run through {}", card.capabilities().name,
                options.backend == Backend::cuda ? "CUDA, which needs an NVIDIA GPU and NVRTC 12.4 or later"
                                                 : "OpenCL, whose driver is not installed");
  }
  if (card.capabilities().vendor == Vendor::nvidia && !(card.cuda.open && card.opencl.open))
    found.otherBackend = card.cuda.open ? "NVIDIA's OpenCL driver" : "NVRTC 12.4 or later";
  return found;
}

}  // namespace nightjar
