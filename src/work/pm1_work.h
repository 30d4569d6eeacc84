// P-1 from a task to its result: both stages on the device, and their GCDs on the CPU meanwhile.
#pragma once

#include "work/context.h"

namespace nightjar {

enum class AfterStage1Factor { stop, goOn };

// Also for a primality test that wants P-1 first, which is the outcome's `rest` unless a factor is found.
PendingOutcome runPm1(const Context& context, const Task& task, AfterStage1Factor after = AfterStage1Factor::stop);

}  // namespace nightjar
