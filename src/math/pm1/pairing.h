// The plan of a paired stage 2 (Montgomery, 1987). One product, by x^((mD)^2) - x^(j^2), tests both mD - j and mD + j.
//
// With offsets j that reach past D / 2 a prime has several possible partners (Atnashev and Woltman, 2021). A number too
// small to be worth sweeping for is replaced by a multiple, preferably one that another number's product tests anyway.
// The offsets are taken a round at a time, as many as there are buffers, and each round sweeps the blocks m again.
#pragma once

#include <vector>

#include "base/stop.h"
#include "math/pm1/odd_set.h"

namespace nightjar {

struct PairedShape {
  u32 d = 0;
  u32 offsets = 0;  // at least halfTotient(d)
  u32 buffers = 0;  // at most `offsets`

  u32 rounds() const { return static_cast<u32>(ceilDiv(offsets, buffers)); }
};

struct PairedWork {
  double products = 0;
  double steps = 0;   // from one block or offset to the next
  double rounds = 0;  // that have any product
};

struct PairedProduct {
  u32 block = 0;  // counted from PairedPlan::firstBlock
  u16 round = 0;
  u16 buffer = 0;

  u64 rank() const { return u64{round} << 48 | u64{block} << 16 | buffer; }
};

struct PairedPlan {
  std::vector<u32> offsets;  // offset i belongs to round i / buffers and buffer i % buffers
  u64 firstBlock = 0;
  std::vector<PairedProduct> products;  // by rank
};

// Plans products that test each number in `owed`, which must all have a prime factor above the start of its range and
// above largestWheelPrime. Relocated numbers are replaced in `owed` by the multiples that will be tested. Once
// `abandoned` is requested it ends early, with nothing of use.
PairedPlan planPairs(OddSet& owed, const PairedShape& shape, const Stop& abandoned = Stop());

// The number of products in that plan, without storing them.
u64 countPairs(OddSet owed, const PairedShape& shape);

// For the primes in (from, to], by a formula. The products are right to about 3%.
PairedWork estimatePairs(u64 from, u64 to, const PairedShape& shape);

}  // namespace nightjar
