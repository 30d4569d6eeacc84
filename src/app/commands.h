// The commands that need a device but no work queue. None touches the user's work, results or checkpoints.
#pragma once

#include "base/error.h"
#include "ibdwt/tune/card.h"
#include "work/context.h"

namespace nightjar {

Status runBench(const Context& context);
Status runSelfTest(const Context& context, Card& card);
Status runTune(const Context& context, Card& card);
Status runTestPm1(const Context& context);

}  // namespace nightjar
