// Trial factoring, from its task to its results.
#pragma once

#include "work/context.h"

namespace nightjar {

Outcome runTf(const Context& context, const Task& task);

// The speed of this device at that level, in GHz-days a day, from a sample of about that many seconds.
double measureTfSpeed(const Context& context, u32 exponent, u32 bits, double seconds);

}  // namespace nightjar
