// The columns of -bench for P-1.
#pragma once

#include "work/bench.h"

namespace nightjar {

// The time of a bit of stage 1, with the upkeep of its check, and of a product of the paired stage 2.
std::vector<Figure> measurePm1(const Context& context, u32 exponent);

}  // namespace nightjar
