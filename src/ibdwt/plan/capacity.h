// How many bits a word a transform can carry, at most and at least.
#pragma once

#include "ibdwt/plan/plan.h"

namespace nightjar {

// For FP64 from measured round-off (docs/design.md), and otherwise from the modulus (docs/integer-transform.md).
double maxBitsPerWord(u32 words, NumberType type = NumberType::fp64);

// All that the kernels are specialised by for an exponent.
struct CarryShape {
  u32 spread = 1;  // words of a run that absorb a carry, for what is left of it to be small beside the next word
  bool longWords = false;  // all have more than 32 bits
};

// Nothing if the runs are too short to absorb their carries.
std::optional<CarryShape> carryShape(const Plan& plan, u32 exponent, double headroomBits);

}  // namespace nightjar
