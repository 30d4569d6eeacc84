// How many curves run at once, and with how many registers.
#pragma once

#include "algo/ecm/order.h"
#include "engine/engine_source.h"
#include "math/ecm/costs.h"

namespace nightjar {

struct EcmPlan {
  u32 lanes = 2;  // of a usual batch, with the duplicate
  u32 mostLanes = 2;
  EcmShape shape;
  u32 words = 0;
  double secondsPerProduct = 0;  // of one lane

  // For the next batch. A few curves are not left for one of their own, which would keep most of the device idle.
  u32 curvesToTake(u64 left) const { return left < mostLanes ? static_cast<u32>(left) : lanes - 1; }
};

// To be asked while the job has no engine. Throws an Error with Status::memory if not even one curve fits.
EcmPlan planEcm(EngineSource& engines, const EcmOrder& order, const Caution& caution, u32 laneLimit = ~u32{0});

}  // namespace nightjar
