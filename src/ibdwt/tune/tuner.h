// Times candidate plans on the device.
#pragma once

#include "ibdwt/tune/trial.h"

namespace nightjar {

// The best plan of each number type with two passes and with four, the model's favourite first. They are always timed,
// since the model may be wrong about a whole type, or about what a pass costs.
std::vector<RankedPlan> championsOf(const std::vector<Planner>& planners, const Demand& demand);

// Beyond the champions.
struct TuningEffort {
  std::size_t plans;        // of the fastest type
  double searchSeconds;     // for them, and for other layouts of the fastest
  double tolerance = 0.05;  // by how much two timings of one plan may differ
};

// Adds the timings to the bench's experience, and marks the demand as tuned. Only plans that pass their test are timed.
// Returns false, and adds none, if none passed or the device's speed was not steady. Throws Stopped.
bool tunePlans(const Workbench& bench, Ladder& ladder, const Demand& demand, TuningEffort effort);

}  // namespace nightjar
