// Which thread of a group takes which butterfly, and where its points lie in local memory.
#pragma once

#include <vector>

#include "ibdwt/plan/pass.h"

namespace nightjar {

struct Lane {
  u32 place = 0;      // of the butterfly's first point
  u32 frequency = 0;  // the part of the frequency that earlier stages have fixed, which decides the twiddles
};

struct StageLanes {
  u32 stride = 1;           // between a butterfly's points
  std::vector<Lane> lanes;  // by thread
};

struct GroupLanes {
  std::vector<StageLanes> stages;    // by depth
  bool lastExchangeInWaves = false;  // between the last two forward stages, each 32 threads keep to themselves
  u32 sequenceStride = 0;
  u32 points = 0;     // of local memory
  u32 conflicts = 0;  // cycles lost, over one access by every thread on each side of each exchange
};

// Cycles lost over one access by each, where so many are served at once.
u32 countConflicts(const std::vector<Lane>& lanes, u32 banks);

// `piece` is the number of columns that lie together in global memory, and `slices` the size of the part.
GroupLanes dealRows(const Pass& pass, u32 piece, u32 slices);

// Each run of 2 * sequences outer lanes is a pair: a butterfly for each column, then its mirror for each column, with
// the same `frequency`. The first pair instead holds the two butterflies that are their own mirrors.
GroupLanes dealColumns(const Pass& pass);

}  // namespace nightjar
