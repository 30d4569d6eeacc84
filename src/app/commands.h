// The commands that need a device but no work queue. None touches the user's work, results or checkpoints.
#pragma once

#include "base/error.h"
#include "ibdwt/tune/card.h"
#include "machine/machine.h"
#include "work/context.h"

namespace nightjar {

Status runBench(const Context& context, const CardSlot& slot);
Status runSelfTest(const Context& context, Card& card);
Status runTune(const Context& context, Card& card);
Status runTestPm1(const Context& context);

}  // namespace nightjar
