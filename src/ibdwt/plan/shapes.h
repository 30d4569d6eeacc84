// The work-group shapes that suit a device.
#pragma once

#include <vector>

#include "device/device.h"
#include "ibdwt/plan/plan.h"

namespace nightjar {

// A compute unit as NVIDIA and AMD build them: four schedulers, each with 512 registers for every lane of a wave.
constexpr u32 schedulers = 4;
constexpr u32 laneRegisters = 512;

struct Shape {
  Pass pass;
  u32 resident = 1;  // groups that share a compute unit
};

inline u32 wavesOf(u32 threads, const Capabilities& device) {
  return static_cast<u32>(ceilDiv(threads, std::max(device.waveSize, 32U)));
}

// Those that fit, and keep most of their threads busy in every stage.
std::vector<Shape> columnShapes(const Capabilities& device, NumberType type);
std::vector<Shape> rowShapes(const Capabilities& device, NumberType type);

// How many groups share a compute unit if a thread has so many registers, and the most that it may have for so many.
u32 groupsWithRegisters(u32 registers, u32 groupSize, const Capabilities& device);
u32 registersForGroups(u32 groups, u32 groupSize, const Capabilities& device);

// How carries travel between column groups; see cl/pass/mail.cl.
struct MailShape {
  u32 chains = 1;
  u32 boxes = 0;  // a few more than the groups that can run at once
};
MailShape mailShape(const Plan& plan, const Capabilities& device);

// How far ahead the row groups fill the cache, which pays only where no second group can compute during a wait.
u32 pairsAhead(const Plan& plan, const Capabilities& device);

bool fits(const Plan& plan, const Capabilities& device);

}  // namespace nightjar
