// The commands that need a device but no work queue. None touches the user's work, results or checkpoints.
#pragma once

#include "base/error.h"
#include "work/context.h"

namespace nightjar {

Status runBench(const Context& context);
Status runSelfTest(const Context& context);
Status runTestPm1(const Context& context);

}  // namespace nightjar
