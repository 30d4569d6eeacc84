// Times candidate plans on the device.
#pragma once

#include "base/stop.h"
#include "ibdwt/tune/timings.h"

namespace nightjar {

struct TuningEffort {
  std::size_t plans;
  double seconds;
  double tolerance = 0.05;  // by how much two timings of one plan may differ
};

// Times two plans of different number types. A favourite that loses is added to `timings`, to show that it was tried.
NumberType fasterType(Device& device, const Plan& favourite, const Plan& rival, const Demand& demand, Timings& timings,
                      const Stop& stop);

// Tries the planner's shortlist, then other layouts of the fastest, until the time is up or a stop is requested.
// Only plans that pass the known-answer test are added to `timings`.
void tunePlans(Device& device, const Planner& planner, const Demand& demand, TuningEffort effort, Timings& timings,
               Log& log, const Stop& stop);

}  // namespace nightjar
