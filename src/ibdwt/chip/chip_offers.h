// The on-chip engines that suit an exponent on a device.
#pragma once

#include "engine/batch_engine.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

// One for each of the planners' number types in which a group can hold a residue.
std::vector<BatchOffer> chipOffers(Device& device, const std::vector<Planner>& planners, const Demand& demand,
                                   const BatchNeeds& needs);

}  // namespace nightjar
