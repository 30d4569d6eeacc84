// Which residues a launch serves; cl/pass/batch.cl explains entries and lanes.
#pragma once

#include <array>

#include "base/types.h"

namespace nightjar {

// What a plan's kernels are built for.
enum class Serving {
  one,    // a single residue
  lanes,  // a batch of one exponent, with sums in its products
  tests,  // a batch that only squares, with one lane and any exponent in each entry
};

struct Batch {
  static constexpr u32 mostEntries = 8;

  u32 entries = 0;
  u32 lanes = 1;
  u32 overEntries = 0;
  std::array<u32, mostEntries> arrays{};

  void add(u32 array) {
    arrays.at(entries++) = array;
    overEntries = static_cast<u32>(ceilDiv(u64{1} << 31, entries));
  }
  u32 residues() const { return entries * lanes; }

  // Of the kernels' structure, which for a single residue ends after its one entry.
  static constexpr u32 entriesFor(Serving serving) { return serving == Serving::one ? 1 : mostEntries; }
  static constexpr u32 bytesFor(Serving serving) { return sizeof(u32) * (3 + entriesFor(serving)); }
};

constexpr Batch singleResidue{.entries = 1, .overEntries = 1U << 31};

// first + sign * second, where both are arrays like those of an entry. The Operands of cl/pass/sum_kernels.cl.
struct ArraySum {
  u32 first = 0, second = 0;
  i32 sign = 0;
};
using BatchOperands = std::array<std::array<ArraySum, 2>, Batch::mostEntries>;

}  // namespace nightjar
