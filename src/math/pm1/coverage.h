// Which primes stage 2 has tested, in terms that depend on no method, D or amount of memory.
//
// The paired method works through legs, and the polynomial one through sweeps. Either may take over from the other at
// any point. At worst it then tests the numbers of an unfinished leg again.
#pragma once

#include "math/pm1/odd_set.h"

namespace nightjar {

// The numbers in (from, to].
struct Range {
  u64 from = 0;
  u64 to = 0;

  bool empty() const { return to <= from; }
};

struct Coverage {
  // Bounds the host memory of a plan and the size of a checkpoint.
  static constexpr u64 legWidth = u64{1} << 28;

  u64 done = 0;  // every prime from B1 up to here is tested

  // An unfinished leg: once these numbers are tested, so is every prime in their range.
  OddSet owed;

  // An unfinished sweep above `done`. In it every prime is tested, and every prime times a power of `sweptTimes`.
  Range swept;
  u32 sweptTimes = 0;

  bool inLeg() const { return owed.to() > done; }

  // The leg to work on, which may be the unfinished one.
  Range nextLeg(u64 b2) const;
  void openLeg(u64 b2);

  // What to sweep next with this D, and the record of having swept the first part of it.
  Range nextSweep(u64 b2, u32 d) const;
  void markSwept(Range range, u32 d);

  void markDone(u64 to);
};

}  // namespace nightjar
