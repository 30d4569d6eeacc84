// What depends on the exponent: word sizes and weights, laid out as cl/pass/carry.cl reads them.
#pragma once

#include <vector>

#include "engine/engine.h"
#include "ibdwt/plan/carry_layout.h"

namespace nightjar {

class Weights {
 public:
  // The Affine of cl/pass/carry.cl.
  struct CarryAffine {
    u64 times;  // the bits of a Multiplier
    u32 minusTile, minusRow, minusWord;
    u32 zero = 0;
    u64 subtrahend;  // the bits of a Carry
  };

  Weights(const Plan& plan, u32 exponent);

  // The Position of each thread's first word in tile 0, then that of each tile's first word.
  std::vector<std::byte> positions() const;

  // The bytes of a `Steps`. Its inverse weights are multiplied by `gain`, which a Mersenne field takes only the power
  // of two of.
  std::vector<std::byte> steps(u32 gain) const;

  CarryAffine locate(const Affine& affine) const;

 private:
  // What rides on one of the three factors of a weight.
  struct Scale {
    bool ofThread = false;  // this one undoes the transform's 1 / points and whatever else a part needs
    u32 gain = 1;
    u32 bit = 0;  // in FP64 a digit is its word times 2^bit
  };

  void appendWeight(std::vector<std::byte>& bytes, u64 word, Scale scale) const;
  u64 fractionOf(u64 word) const;
  u32 roundedFractionOf(u64 word) const;
  u32 firstBit(u64 word) const { return static_cast<u32>(ceilDiv(word * exponent_, plan_.words())); }

  Plan plan_;
  std::vector<Part> parts_;
  u32 exponent_;
};

}  // namespace nightjar
