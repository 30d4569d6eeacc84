// The ways to make a TwoPassBatch on a device.
#pragma once

#include "engine/batch_engine.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

// The fastest number type first, with the fused carry and then with the conforming one. The headroom for sums is added
// to the demand here. The device must outlive the offers.
std::vector<BatchOffer> twoPassOffers(Device& device, const std::vector<Planner>& planners, Demand demand,
                                      const BatchNeeds& needs, bool mayFuse);

}  // namespace nightjar
