// What depends on the exponent: word sizes and weights, laid out as cl/pass/carry.cl reads them.
#pragma once

#include <vector>

#include "engine/engine.h"
#include "ibdwt/plan/plan.h"

namespace nightjar {

class Weights {
 public:
  using Weight = std::array<u64, 2>;  // the bits of the number type's Weight

  struct alignas(16) Position {
    Weight weight;
    u32 fraction;
  };

  struct CarryAffine {
    u64 times;  // the bits of a Multiplier
    u32 minusTile, minusRow, minusWord;
    u32 zero = 0;
    u64 minus;  // the bits of a Carry
  };

  Weights(const Plan& plan, u32 exponent) : plan_(plan), exponent_(exponent) {}

  // Of each thread's first word in tile 0, then of each tile's first word. They include the 1 / points of the inverse,
  // or for an integer transform its power of two.
  std::vector<Position> positions() const;

  // The bytes of a `Steps`. Its inverse weights are multiplied by `gain`, or likewise its power of two.
  std::vector<std::byte> steps(u32 gain) const;

  CarryAffine locate(const Affine& affine) const;

 private:
  // In FP64, for a digit that is its word times 2^bit.
  Position at(u64 word, u32 gain, u32 loss, int bit = 0) const;
  u32 firstBit(u64 word) const { return static_cast<u32>(ceilDiv(word * exponent_, plan_.words())); }

  Plan plan_;
  u32 exponent_;
};

}  // namespace nightjar
