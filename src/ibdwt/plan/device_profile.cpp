#include "ibdwt/plan/device_profile.h"

#include <algorithm>

namespace nightjar {

DeviceProfile::DeviceProfile(const Capabilities& device)
    : Capabilities(device),
      unit(unitOf(device)),
      units(gpu && vendor == Vendor::intel ? std::max(computeUnits / unit.schedulers, 1U) : computeUnits),
      rates(referenceRates),
      capsRegisters(nvidiaArchitecture != 0 || (gpu && (vendor == Vendor::amd || vendor == Vendor::intel))),
      cacheHints(nvidiaArchitecture != 0),
      longArguments(nvidiaArchitecture != 0),
      groupsRunOn(gpu) {
  // The two halves of an H100's cache each hold their own copy of a line, so half of it is what can be relied on.
  rates.usableCacheBytes = static_cast<double>(cacheBytes) / 2;
  const double size = static_cast<double>(units) / referenceUnits;
  rates.fp64 *= fp64 ? size : 0;
  rates.fp32 *= size;
  rates.wideProducts *= size;
}

DeviceProfile::DeviceProfile(const Capabilities& device, const Rates& measured) : DeviceProfile(device) {
  rates = measured;
}

}  // namespace nightjar
