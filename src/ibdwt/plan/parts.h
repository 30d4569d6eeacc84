// The parts of an element at one length: its fields, with the moduli of the exact ones.
#pragma once

#include <vector>

#include "ibdwt/plan/number_type.h"

namespace nightjar {

constexpr u32 smallPrimeLimit = 175'000'000;  // proved in cl/ring/q.cl

struct Part {
  Field field = Field::fp64;
  u64 modulus = 1;  // 1 for a part that rounds

  FieldTraits traits() const { return traitsOf(field); }

  // Unlike the field alone, this knows which roots a small prime has.
  bool hasRoots(u32 order) const {
    return field == Field::smallPrime ? (modulus + 1) % order == 0 : nightjar::hasRoots(field, order);
  }
};

// With the largest small primes that suit a transform of so many words. Empty if there are too few.
std::vector<Part> partsOf(NumberType type, u32 words);

// Of the parts' moduli, modulo a q of at most 32 bits.
u64 productModulo(std::span<const Part> parts, u64 q);

// As if every length had small primes right at their limit.
std::vector<Part> idealPartsOf(NumberType type);

}  // namespace nightjar
