// Plans for batches. A batch fills the device whatever its length, so a plan is worth what its groups cost in all, and
// not how soon one residue is through.
#pragma once

#include "ibdwt/gpu/batch.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

// Nothing if the planner's number type has no plan.
std::optional<RankedPlan> planBatch(const Planner& planner, const Demand& demand, Serving serving);

// The best plan of each planner's number type that has one, the fastest first. The seconds are those of one residue's
// product or squaring.
std::vector<RankedPlan> planBatches(const std::vector<Planner>& planners, const Demand& demand, Serving serving);

}  // namespace nightjar
