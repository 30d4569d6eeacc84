#include "device/compute_unit.h"

#include <algorithm>

namespace nightjar {
namespace {

constexpr u32 kibibyte = 1024;

ComputeUnit nvidiaUnit(const Capabilities& device) {
  const u32 architecture = device.nvidiaArchitecture;
  const bool forDataCentres = architecture == 80 || architecture == 90 || architecture / 10 == 10;
  ComputeUnit unit;
  if (architecture == 75) {
    unit.waves = 8;
    unit.groups = 16;
  } else if (architecture > 80 && !forDataCentres) {
    unit.waves = 12;
    unit.groups = architecture < 89 ? 16 : 24;
  }
  // From Volta on one group may have all of it. Maxwell and Pascal give a group 48 KiB of 64 or 96.
  unit.localMemoryIsCache = architecture >= 70;
  unit.localBytes = std::max(device.localBytes, architecture == 52 || architecture == 61 ? 96 * kibibyte : 0);
  return unit;
}

ComputeUnit amdUnit(const Capabilities& device) {
  const u32 gfx = device.amdArchitecture;
  ComputeUnit unit{.waveSize = 64, .extraRegisters = 32, .localBytes = std::max(device.localBytes, 64 * kibibyte)};
  if (gfx >= 0x1000 || device.waveSize == 32) {  // RDNA
    const bool largeFile = gfx == 0x1100 || gfx == 0x1101 || gfx == 0x1151 || gfx >= 0x1200;
    unit.waveSize = 32;
    unit.laneRegisters = largeFile ? 1536 : 1024;
    unit.registerStep = largeFile ? 24 : 16;
    unit.localBytes = 128 * kibibyte;
  } else if (gfx == 0x90a || gfx >= 0x940) {  // CDNA 2 and later
    unit.waves = 8;
    unit.groups = 16;
  } else {  // GCN and the first CDNA
    unit.laneRegisters = 256;
    unit.registerStep = 4;
    unit.waves = 10;
    unit.groups = 16;
  }
  return unit;
}

// A scheduler is a vector engine, which holds eight waves. Each has 128 registers of the narrowest wave's width,
// whether it needs them or not: a wave twice as wide would have 64 for each thread. From Arc on, which is also where
// groups of 1024 begin, a kernel may instead have four waves of twice the registers.
ComputeUnit intelUnit(const Capabilities& device) {
  const u32 waveSize = std::max(device.waveSize, 8U);
  const bool large = device.maxGroupSize >= 1024;
  return {.schedulers = 128 / waveSize,
          .waveSize = waveSize,
          .laneRegisters = 8 * 128,
          .threadRegisters = large ? 255U : 128U,
          .registerStep = 128,
          .extraRegisters = large ? 64U : 0U,
          .waves = 8,
          .groupWaves = 64,
          .localBytes = std::max(device.localBytes, 128 * kibibyte)};
}

}  // namespace

u32 ComputeUnit::wavesWith(u32 registers) const {
  return std::min(laneRegisters / registerStep / static_cast<u32>(ceilDiv(registers, registerStep)), waves);
}

ComputeUnit unitOf(const Capabilities& device) {
  switch (device.gpu ? device.vendor : Vendor::other) {
    case Vendor::nvidia: return nvidiaUnit(device);
    case Vendor::amd: return amdUnit(device);
    case Vendor::intel: return intelUnit(device);
    case Vendor::other: break;
  }
  return {.localBytes = device.localBytes};
}

}  // namespace nightjar
