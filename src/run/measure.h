// The speed of a Job, outside any Runner.
#pragma once

#include <functional>

#include "algo/job.h"

namespace nightjar {

// Advances the job for about that long, or to its end. `wait` returns once the device has caught up.
double measureSecondsPerStep(Job& job, double seconds, const std::function<void()>& wait);

}  // namespace nightjar
