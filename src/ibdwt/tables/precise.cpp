#include "ibdwt/tables/precise.h"

namespace nightjar {
namespace {

// By its series, which for |z| below 0.8 has converged after 28 terms.
PreciseComplex exponential(PreciseComplex z) {
  PreciseComplex sum{1};
  for (u32 n = 28; n > 0; --n) {
    sum = sum * z;
    sum = {sum.x / n + 1, sum.y / n};
  }
  return sum;
}

}  // namespace

Precise Precise::ratio(u64 numerator, u64 denominator) {
  constexpr int half = fractionBits / 2;
  const Units shifted = Units{numerator} << half;
  return fromUnits((shifted / denominator << half) + (shifted % denominator << half) / denominator);
}

Precise Precise::operator*(Precise b) const {
  constexpr int half = fractionBits / 2;
  constexpr Units mask = (Units{1} << half) - 1;
  const Units high = units_ >> half;
  const Units otherHigh = b.units_ >> half;
  return fromUnits(high * otherHigh + ((high * (b.units_ & mask) + (units_ & mask) * otherHigh) >> half));
}

// One step of Newton's method doubles the 53 bits.
Precise Precise::inverse() const {
  const Precise guess = exactly(1 / to<double>());
  return guess + guess * (Precise(1) - *this * guess);
}

PreciseComplex complexRoot(u64 k, u64 order) {
  const Precise quarterPi = Precise::exactly(0x1.921fb54442d18p-1) + Precise::exactly(0x1.1a62633145c07p-55);
  PreciseComplex root = exponential({0, Precise(0) - quarterPi * Precise::ratio(k % order, order)});
  for (int i = 0; i < 3; ++i) root = root * root;
  return root;
}

Precise powerOfTwo(Precise x) {
  const Precise logOfTwo = Precise::exactly(0x1.62e42fefa39efp-1) + Precise::exactly(0x1.abc9e3b39803fp-56);
  return exponential({x * logOfTwo}).x;
}

}  // namespace nightjar
