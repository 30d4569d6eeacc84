// A PRP test, from its task to its result.
#pragma once

#include "work/context.h"

namespace nightjar {

Outcome runPrp(const Context& context, const Task& task);

}  // namespace nightjar
