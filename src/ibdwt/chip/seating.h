// Which thread takes which butterfly of a residue, and where its points lie in local memory. A group's residues are
// interleaved, both in their threads and in their places, and this describes one of them.
#pragma once

#include "ibdwt/chip/chip_plan.h"

namespace nightjar {

struct Butterfly {
  u32 place = 0;        // of its first point
  u32 head = 0;         // the part of the frequency that the forward stages before have fixed
  u32 tail = 0;         // the part of the time that they have left
  u32 mirrorPlace = 0;  // in the outer stage
};

struct SeatedStage {
  u32 stride = 1;                      // between a butterfly's points
  std::vector<Butterfly> butterflies;  // by thread
};

struct Seating {
  std::vector<SeatedStage> stages;  // by depth
  u32 points = 0;                   // of local memory: an even number, and at most paddedPoints
  u32 conflicts = 0;                // cycles lost, over one access by every thread on each side of each exchange
};

Seating seatButterflies(const ChipPlan& plan);

}  // namespace nightjar
