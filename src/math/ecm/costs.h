// What a curve costs and what it is worth: the shape of stage 2, the B2 that finds factors soonest, and digit levels.
#pragma once

#include "math/pm1/bounds.h"
#include "math/pm1/pairing.h"

namespace nightjar {

// The products of one curve, by formulas that depend on no device. Progress is counted in these.
u64 nominalStage1Products(u64 b1);
u64 nominalStage2Products(Bounds bounds);
inline u64 nominalProducts(Bounds bounds) { return nominalStage1Products(bounds.b1) + nominalStage2Products(bounds); }

// Stage 2 keeps x of the "babies" jQ, and meets them with the "giants" mDQ, a group at a time.
struct EcmShape {
  static constexpr u32 workRegisters = 18;
  static constexpr u32 fewestRegisters = workRegisters + 3;
  static constexpr u32 mostRegisters = 640;

  u32 d = 6;
  u32 babies = 1;
  u32 group = 1;
  double products = 1;  // of one curve

  u32 registers() const { return workRegisters + babies + 2 * group; }
  PairedShape pairs() const { return {d, babies, babies}; }
};

EcmShape cheapestEcmShape(Bounds bounds, u32 registers);

// The size of factor, in a multiple of five digits, for which this B1 is usual.
u32 digitLevel(u64 b1);

// How many curves it takes on average to find a factor of so many digits. That many "cover" the level, and miss such a
// factor by a chance of 1 / e.
double curvesToCover(u32 digits, Bounds bounds);

// The B2 that covers B1's digit level with the fewest products.
u64 chooseEcmB2(u64 b1);

}  // namespace nightjar
