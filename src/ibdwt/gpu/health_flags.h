// What the kernels that carry report about their work.
#pragma once

#include "device/device.h"
#include "engine/engine.h"
#include "ibdwt/plan/number_type.h"

namespace nightjar {

// As in cl/pass/carry.cl.
struct HealthFlags {
  u32 roundoff = 0;  // the high half of a double in FP64, and otherwise a float
  u32 stalled = 0;
};

// Waits for the device, reads so many flags and clears them.
std::vector<Health> takeHealth(Device& device, Memory& flags, u32 count, NumberType type);

}  // namespace nightjar
