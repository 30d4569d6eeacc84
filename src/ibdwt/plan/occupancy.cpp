#include "ibdwt/plan/occupancy.h"

#include <algorithm>

namespace nightjar {

u32 groupsWithRegisters(u32 registers, u32 groupSize, const DeviceProfile& device) {
  const ComputeUnit& unit = device.unit;
  if (registers > unit.threadRegisters) return 0;
  const auto granted = static_cast<u32>(ceilDiv(registers, unit.registerStep)) * unit.registerStep;
  const u32 waves = std::min(unit.laneRegisters / granted, unit.waves);
  return std::min(unit.schedulers * waves / wavesOf(groupSize, device), unit.groups);
}

u32 groupsWithLocalBytes(u32 localBytes, const DeviceProfile& device) {
  return localBytes > device.localBytes ? 0 : device.unit.localBytes / std::max(localBytes, 1U);
}

u32 registersForGroups(u32 groups, u32 groupSize, const DeviceProfile& device) {
  const ComputeUnit& unit = device.unit;
  const u32 share = unit.laneRegisters / wavesPerScheduler(groups, groupSize, device);
  return std::min(share / unit.registerStep * unit.registerStep, unit.threadRegisters);
}

}  // namespace nightjar
