// A Lucas-Lehmer test, from its task to its result.
#pragma once

#include "work/context.h"

namespace nightjar {

Outcome runLl(const Context& context, const Task& task);

}  // namespace nightjar
