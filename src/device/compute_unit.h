// How the makers build their cards, as far as plans and compilers' options depend on it.
#pragma once

#include "device/device.h"

namespace nightjar {

// The block that runs whole work-groups: NVIDIA's multiprocessor, AMD's compute unit (from RDNA on, its work-group
// processor) or Intel's Xe-core. Registers have 32 bits. No driver tells these facts, so they are the makers'.
struct ComputeUnit {
  u32 schedulers = 4;         // SIMDs: each issues the instructions of its own waves, from a register file of its own
  u32 waveSize = 32;          // threads that run in step
  u32 laneRegisters = 512;    // in a scheduler's file for each lane of a wave, to be shared by its waves
  u32 threadRegisters = 255;  // the most that one thread can have
  u32 registerStep = 8;       // a thread gets them in multiples of this
  u32 extraRegisters = 0;     // that its compiler takes for a pass beyond what NVIDIA's does, as seen offline
  u32 waves = 16;             // the most that a scheduler holds
  u32 groups = 32;            // the most that the unit holds
  u32 groupWaves = 1024;      // the most that one group may have, where the driver's limit does not tell
  u32 localBytes = 0;         // shared by all its groups; Capabilities::localBytes is the most for one
  bool localMemoryIsCache = false;  // what the groups leave of it is the L1 cache, which bounds the loads under way

  // That a scheduler holds if each thread has so many registers.
  u32 wavesWith(u32 registers) const;
};

ComputeUnit unitOf(const Capabilities& device);

}  // namespace nightjar
