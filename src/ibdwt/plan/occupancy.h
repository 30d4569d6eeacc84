// How many work-groups share a compute unit, and how many registers their threads may have.
#pragma once

#include "ibdwt/plan/device_profile.h"

namespace nightjar {

inline u32 wavesOf(u32 threads, const DeviceProfile& device) {
  return static_cast<u32>(ceilDiv(threads, device.unit.waveSize));
}

// The waves of that many groups on the scheduler that has the most of them.
inline u32 wavesPerScheduler(u32 groups, u32 groupSize, const DeviceProfile& device) {
  return static_cast<u32>(ceilDiv(u64{groups} * wavesOf(groupSize, device), device.unit.schedulers));
}

// With fewer on average, a scheduler idles whenever a wave waits for memory or at a barrier.
constexpr double fewestWaves = 2;

inline double meanWaves(u32 groups, u32 groupSize, const DeviceProfile& device) {
  return static_cast<double>(groups * wavesOf(groupSize, device)) / device.unit.schedulers;
}

// How many groups share a compute unit if a thread has so many registers. 0 if no thread can have that many.
u32 groupsWithRegisters(u32 registers, u32 groupSize, const DeviceProfile& device);

// The same for groups of so much local memory.
u32 groupsWithLocalBytes(u32 localBytes, const DeviceProfile& device);

// The most registers that a thread may have if so many groups are to share a compute unit.
u32 registersForGroups(u32 groups, u32 groupSize, const DeviceProfile& device);

}  // namespace nightjar
