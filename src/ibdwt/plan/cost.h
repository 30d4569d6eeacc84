// A model of the time of one squaring, good enough to shortlist plans; the tuner corrects its order. Its constants were
// fitted on an H100, and are scaled by a card's measured rates.
#pragma once

#include "ibdwt/plan/shapes.h"

namespace nightjar {

// What one group of a pass costs, whatever the plan, so that the planner need work it out only once.
struct GroupCost {
  double chain = 0;   // microseconds of one thread's work, which a round of resident groups cannot be quicker than
  double issue = 0;   // microseconds of a compute unit
  double uneven = 0;  // what of that is lost because its waves do not fill all schedulers alike
  double cold = 0;    // microseconds that each launch waits for code
};

GroupCost groupCost(const Pass& pass, const DeviceProfile& device);

struct CostedShape : Shape {
  GroupCost cost;
};

double modelSeconds(const CostedShape& columns, u32 middle, const CostedShape& rows, const DeviceProfile& device);

// How many lanes of ECM can keep the registers that they are working on in the cache. 0 if those are too few to keep
// the device busy.
u32 cachedLanes(const Plan& plan, const DeviceProfile& device);

// For one residue of a batch that fills the device, without a middle pass. With `sums`, a product of ECM; without, a
// squaring in the cache.
double batchSeconds(const CostedShape& columns, const CostedShape& rows, bool sums, const DeviceProfile& device);

}  // namespace nightjar
