// How many bits a word a transform can carry, at most and at least.
#pragma once

#include "ibdwt/plan/plan.h"

namespace nightjar {

// From measured round-off where a part rounds, and otherwise from the modulus; docs/internals/number-types.md has both.
// 0 if the length has no small primes.
double maxBitsPerWord(u32 words, NumberType type = NumberType::fp64);

// A bound on that which falls smoothly with the length.
double idealBitsPerWord(u32 words, NumberType type);

// All that the kernels are specialised by for an exponent.
struct CarryShape {
  u32 spread = 1;  // words of a run that absorb a carry, for what is left of it to be small beside the next word
  bool longWords = false;  // all have at least 32 bits

  bool operator==(const CarryShape&) const = default;
};

// Nothing if the runs are too short to absorb their carries.
std::optional<CarryShape> carryShape(const Plan& plan, u32 exponent, double headroomBits);

}  // namespace nightjar
