// One bit level of trial factoring: the candidates q = 2kp + 1 between 2^(bits - 1) and 2^bits.
//
// The k are split into residue classes, and those classes kept whose q can be a prime that is 1 or 7 modulo 8. A class
// is cut into steps. Checkpoints count these steps, so none of this may depend on the device, or ever change.
#pragma once

#include <vector>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

// k = first, first + modulus, and so on.
struct Stretch {
  u64 first = 0;
  u64 count = 0;
};

// The credit that GIMPS gives for the factors from 2^(bits - 1) to 2^bits.
double gigahertzDaysOfLevel(u32 exponent, u32 bits);

class Level {
 public:
  static constexpr u64 stepLength = 1 << 20;

  // The largest k must be below 2^64.
  Level(u32 exponent, u32 bits);

  u32 exponent() const { return exponent_; }
  u32 bits() const { return bits_; }
  u32 modulus() const { return modulus_; }
  u64 classes() const { return residues_.size(); }
  u64 stepsPerClass() const { return stepsPerClass_; }
  u64 steps() const { return classes() * stepsPerClass_; }

  // The steps from `step` on, which lie in one class. It may be empty.
  Stretch stretch(u64 step, u64 steps) const;

  mpz_class candidate(u64 k) const { return big(k) * exponent_ * 2 + 1; }

  double gigahertzDays() const { return gigahertzDaysOfLevel(exponent_, bits_); }

 private:
  u32 exponent_;
  u32 bits_;
  u64 firstK_;
  u64 kCount_;
  u32 modulus_;
  u64 stepsPerClass_;
  std::vector<u32> residues_;
};

}  // namespace nightjar
