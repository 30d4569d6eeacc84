// The divisors and pattern tables that cl/tf/sieve.cl works from.
#pragma once

#include "tf/method.h"

namespace nightjar {

struct Sieve {
  static constexpr u32 patterns = 11;

  struct Divisor {
    u32 value = 0;
    u32 reciprocal = 0;
    u32 inverse = 0;  // this and the next are filled in on the device
    u32 lastHit = 0;
  };

  // The largest prime to sieve by. It is below every candidate, so none is struck for being such a prime itself.
  static u32 limitFor(const Level& level, const TfMethod& method);

  // Levels with equal keys have equal sieves. The exponent counts only if it is among the primes, and so is left out.
  static std::array<u32, 3> keyFor(const Level& level, const TfMethod& method);

  Sieve(const Level& level, const TfMethod& method);

  std::vector<Divisor> divisors;
  std::vector<u32> tables;
  u32 frequentEnd = 0;
  u32 rareStart = 0;
  u32 end = 0;  // padding follows
};

}  // namespace nightjar
