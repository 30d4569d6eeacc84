// The shape of one work-group's job in the column pass or the row pass. cl/fft/stages.cl explains the stages.
#pragma once

#include <algorithm>
#include <array>

#include "ibdwt/plan/number_type.h"

namespace nightjar {

constexpr u32 maxValues = 24;  // elements in one thread
constexpr u32 maxStages = 4;
constexpr std::array<u32, 17> radices{2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 18, 20, 21, 24};

inline bool isRadix(u32 n) { return std::ranges::find(radices, n) != radices.end(); }

struct Pass {
  bool rows = false;
  u32 sequences = 2;                                 // transformed together: columns of a tile, or the rows of a pair
  u32 outer = 1, mid = 1, secondMid = 1, inner = 1;  // radices; 1 for a mid stage that is left out
  u32 registers = 0;                                 // the cap for a thread; 0 for none
  bool whole = true;  // exchanges whole elements, not a slice of each at a time, with more local memory
  NumberType type = NumberType::fp64;

  u32 length() const { return outer * mid * secondMid * inner; }
  u32 points() const { return sequences * length(); }
  u32 values() const { return std::max({outer, mid, secondMid, sequences * inner}); }  // in one thread, at most

  // Stages are counted by depth, from the outer one.
  u32 stages() const { return 2 + u32{mid > 1} + u32{secondMid > 1}; }
  u32 radixAt(u32 depth) const {
    return depth == 0 ? outer : depth == stages() - 1 ? inner : depth == 1 ? mid : secondMid;
  }

  // That one thread holds.
  u32 sequencesAt(u32 depth) const {
    u32 held = depth == 0 ? 1 : sequences;
    while (held * radixAt(depth) > values()) held /= 2;
    return held;
  }

  u32 threadsAt(u32 depth) const { return points() / (radixAt(depth) * sequencesAt(depth)); }
  u32 innerThreads() const { return length() / inner; }
  u32 groupSize() const {
    u32 most = 0;
    for (u32 depth = 0; depth < stages(); ++depth) most = std::max(most, threadsAt(depth));
    return most;
  }

  // The most that a group holds of an element: the columns hold all its parts, and the rows one.
  u32 slices() const { return rows ? traitsOf(fieldsOf(type).front()).slices : slicesOf(fieldsOf(type)); }

  bool operator==(const Pass&) const = default;
};

}  // namespace nightjar
