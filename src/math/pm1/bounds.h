// The chance that P-1 finds a factor, from Dickman's function (1930) as extended to a second stage by Bach and Peralta
// (1996), and the bounds that save the most expected time.
#pragma once

#include <functional>
#include <optional>

#include "base/types.h"

namespace nightjar {

struct Bounds {
  u64 b1 = 0;
  u64 b2 = 0;  // equal to b1 for stage 1 alone

  bool operator==(const Bounds&) const = default;
};

// The share of the integers near n whose prime factors are all below n^(1/u).
double dickman(double u);

// The chance that a number of so many bits has no prime factor above B1, except perhaps one up to B2.
double smoothChance(double bits, Bounds bounds);

// How a bound that the program picks is rounded.
u64 toTwoDigits(double value);

// From 0 to 1, given that there is no factor below 2^tfBits.
double factorChance(u32 exponent, double tfBits, Bounds bounds);

// How far GIMPS takes trial factoring before P-1, for work that does not say.
double usualTfBits(u32 exponent);

struct BoundsWanted {
  u32 exponent = 0;
  double tfBits = 0;
  double testsSaved = 1;
  std::optional<u64> b1, b2, ratio;  // what is given stays; `ratio` is b2 / b1 and yields to `b2`
};

// `stage2Cost` is in squarings, and infinite where stage 2 cannot run.
Bounds chooseBounds(const BoundsWanted& wanted, const std::function<double(Bounds)>& stage2Cost);

}  // namespace nightjar
