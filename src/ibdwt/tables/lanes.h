// Which thread of a group takes which butterfly, and where its points lie in local memory.
//
// Point (d0, d1, d2) of sequence b, with the digits in the order of the forward stages, lies at
// b * sequenceStride + d0 * stride0 + d1 * stride1 + d2 * stride2. The strides are padded, and the butterflies dealt
// out, so that threads served in the same cycle hit different banks.
#pragma once

#include <vector>

#include "ibdwt/plan/plan.h"

namespace nightjar {

struct Lane {
  u32 place = 0;      // of the butterfly's first point
  u32 frequency = 0;  // the part of the frequency that earlier stages have fixed, which decides the twiddles
};

struct StageSchedule {
  u32 stride = 1;
  std::vector<Lane> lanes;  // by thread
};

struct Schedule {
  StageSchedule outer, mid, inner;
  u32 team = 0;  // so many consecutive threads exchange only among themselves between the last two forward stages
  u32 sequenceStride = 0;
  u32 points = 0;     // of local memory
  u32 conflicts = 0;  // cycles lost, over one access by every thread in each stage
};

// `piece` is the number of columns that lie together in global memory.
Schedule scheduleRows(const Pass& pass, u32 piece);

// Each run of 2 * sequences outer lanes is a pair: a butterfly for each column, then its mirror for each column, with
// the same `frequency`. The first pair instead holds the two butterflies that are their own mirrors.
Schedule scheduleColumns(const Pass& pass);

}  // namespace nightjar
