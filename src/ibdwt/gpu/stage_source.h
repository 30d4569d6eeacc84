// The constants of cl/fft/stages.cl and cl/pass/carry.cl, for every program that has them.
#pragma once

#include <functional>

#include "ibdwt/plan/carry_layout.h"
#include "ibdwt/plan/local_memory.h"
#include "ibdwt/tables/lanes.h"

namespace nightjar {

// A list for `pick`, in the place of any earlier one.
std::string defineByDepth(const char* name, const Pass& pass, const std::function<u32(u32 depth)>& atDepth);

std::string defineStages(const Pass& pass, const GroupLanes& group, const StageTwiddles& twiddles, LocalMemory memory);
std::string defineCarryStructures(const CarryLayout& layout);

}  // namespace nightjar
