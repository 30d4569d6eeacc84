// ECM: the curves of one line, until they are done or one finds a factor.
#pragma once

#include "work/context.h"

namespace nightjar {

// Returns once the device is free; the last GCD is still running then.
PendingOutcome runEcm(const Context& context, const Task& task);

}  // namespace nightjar
