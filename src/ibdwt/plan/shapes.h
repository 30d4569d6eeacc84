// The work-group shapes that suit a device.
#pragma once

#include <vector>

#include "ibdwt/plan/occupancy.h"
#include "ibdwt/plan/plan.h"

namespace nightjar {

constexpr u32 referenceArchitecture = 90;  // of the card on which the planner was fitted

struct Shape {
  Pass pass;
  u32 resident = 1;  // groups that share a compute unit
};

// OpenCL promises 1024 bytes of kernel arguments, and the column kernels have some beside their steps.
inline u32 mostStepsBytes(const DeviceProfile& device) { return (device.longArguments ? 4096 : 1024) - 128; }

// Those that fit, and keep most of their threads busy in every stage.
std::vector<Shape> columnShapes(const DeviceProfile& device, NumberType type);
std::vector<Shape> rowShapes(const DeviceProfile& device, NumberType type);

// How carries travel between column groups; see cl/pass/mail.cl.
struct MailShape {
  u32 chains = 1;
  u32 boxes = 0;  // a few more than the groups that can run at once
};
MailShape mailShape(const Plan& plan, const DeviceProfile& device);

// How far ahead the row groups fill the cache, which pays only where no second group can compute during a wait.
u32 prefetchPairs(const Plan& plan, Field field, const DeviceProfile& device);

bool fits(const Plan& plan, const DeviceProfile& device);

}  // namespace nightjar
