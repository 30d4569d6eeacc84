#include "ibdwt/plan/occupancy.h"

#include <algorithm>

namespace nightjar {

u32 groupsWithRegisters(u32 registers, u32 groupSize, const DeviceProfile& device) {
  const ComputeUnit& unit = device.unit;
  const u32 waves = wavesOf(groupSize, device);
  if (registers > unit.threadRegisters || waves > unit.groupWaves) return 0;
  return std::min(unit.schedulers * unit.wavesWith(registers) / waves, unit.groups);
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
