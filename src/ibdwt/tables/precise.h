// Fixed-point numbers with 100 bits after the point, from which each table entry is rounded once. They are integers
// throughout, so the tables are the same whatever the compiler and its mathematical library.
#pragma once

#include <cmath>

#include "base/types.h"

namespace nightjar {

// Below 8 in magnitude.
class Precise {
 public:
  constexpr Precise(int integer = 0) : units_(Units{integer} * (Units{1} << fractionBits)) {}  // NOLINT(*-explicit-*)

  static Precise ratio(u64 numerator, u64 denominator);
  static Precise exactly(double x) { return fromUnits(static_cast<Units>(std::ldexp(x, fractionBits))); }

  Precise operator+(Precise b) const { return fromUnits(units_ + b.units_); }
  Precise operator-(Precise b) const { return fromUnits(units_ - b.units_); }
  Precise operator*(Precise b) const;
  Precise operator/(u32 divisor) const { return fromUnits(units_ / divisor); }
  Precise inverse() const;

  // The nearest float or double. What is too small to be anything but an error of these sums becomes 0.
  template <class Real>
  Real to() const {
    const bool noise = units_ < 1 << 24 && units_ > -(1 << 24);
    return noise ? 0 : std::ldexp(static_cast<Real>(units_), -fractionBits);
  }

 private:
  __extension__ using Units = __int128;
  static constexpr int fractionBits = 100;

  static Precise fromUnits(Units units) {
    Precise x;
    x.units_ = units;
    return x;
  }

  Units units_;
};

struct PreciseComplex {
  Precise x, y;

  PreciseComplex operator*(const PreciseComplex& b) const { return {x * b.x - y * b.y, x * b.y + y * b.x}; }
};

// exp(-2 pi i k / order)
PreciseComplex complexRoot(u64 k, u64 order);

// 2^x, for x from -1 to 1.
Precise powerOfTwo(Precise x);

}  // namespace nightjar
