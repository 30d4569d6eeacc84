// The shape of a group that transforms whole residues; cl/chip/transform.cl explains it.
#pragma once

#include <string>

#include "ibdwt/plan/device_profile.h"
#include "ibdwt/plan/local_memory.h"
#include "ibdwt/plan/plan.h"

namespace nightjar {

// One set for each direction where the way back cannot use the conjugates. Each has the stages' twiddles, then the u /
// 2 of `untangle`, by point and then by pair. After two sets comes one over the odd factor of the length.
struct ChipTwiddles : StageTwiddles {
  u32 halfUs = 0;
  u32 turnPoints = 0;  // that have a u of their own; the rest are a quarter turn on
  u32 sets = 1;
  u32 setSize = 0;
};

struct ChipPlan {
  Pass column{.sequences = 1};  // the radices, the number type and the cap on registers
  u32 residues = 1;             // in a group, where neighbouring threads do the same to each

  NumberType type() const { return column.type; }
  u32 points() const { return column.length(); }
  u32 words() const { return 2 * points(); }

  // The butterflies of the outer stage, and the threads that take them in pairs. One that is its own mirror has a
  // thread to itself.
  u32 heads() const { return points() / column.outer; }
  u32 pairs() const { return heads() / 2 + 1; }

  u32 valuesAt(u32 depth) const { return depth == 0 ? 2 * column.outer : column.radixAt(depth); }
  u32 values() const { return std::max(valuesAt(0), column.values()); }
  u32 threadsAt(u32 depth) const { return residues * (depth == 0 ? pairs() : points() / column.radixAt(depth)); }
  u32 groupSize() const;

  // A group's share of a register has a row for each value of a thread, in whole sectors of memory.
  u32 pitch() const { return static_cast<u32>(ceilDiv(threadsAt(0), 4)) * 4; }
  u32 spectrumPoints() const { return valuesAt(0) * pitch(); }

  ChipTwiddles twiddles() const;
  LocalMemory localMemory(u32 exchangePoints) const;

  // The two-pass plan whose one column this is, which has the same words and weights.
  Plan asMatrix() const { return {.columns = column, .rows = {.rows = true, .type = type()}}; }

  bool operator==(const ChipPlan&) const = default;
};

// Whether the kernel can be built for it, on a device large enough.
bool isValid(const ChipPlan& plan);

// Such as "qqf32-g4x4.8.12r128": the number type's prefix, the residues of a group, the radices from the outer one, and
// the cap on registers.
std::string toText(const ChipPlan& plan);

}  // namespace nightjar
