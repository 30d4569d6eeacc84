// Lists each card once, whichever back ends see it, and says what keeps any other from being used.
#pragma once

#include "device/driver.h"

namespace nightjar {

class Survey {
 public:
  // `onBus` has the PCI vendor of each graphics card in the computer, whether it has a driver or not.
  Survey(const std::vector<Candidate>& cuda, const std::vector<Candidate>& opencl, const std::vector<u32>& onBus);

  // These three as listDevices, listObstacles and findDevice in device.h.
  std::vector<Capabilities> devices() const;
  const std::vector<std::string>& obstacles() const { return obstacles_; }
  FoundDevice find(const DeviceOptions& options) const;

 private:
  // A card, as each back end sees it. At least one can open it.
  struct Sighting {
    Candidate cuda;
    Candidate opencl;

    const Capabilities& capabilities() const { return (cuda.open ? cuda : opencl).capabilities; }
  };

  std::vector<Sighting> cards_;
  std::vector<std::string> obstacles_;
};

}  // namespace nightjar
