#include "ibdwt/tables/gaussian.h"

namespace nightjar {
namespace {

bool hasOrder(const Gaussian& z, u64 order) {
  u64 rest = order;
  for (u64 factor = 2; rest > 1; ++factor) {
    if (rest % factor == 0 && z.power(order / factor) == Gaussian::real(z.q, 1)) return false;
    while (rest % factor == 0) rest /= factor;
  }
  return true;
}

}  // namespace

Gaussian Gaussian::power(Wide exponent) const {
  Gaussian result{q, 1};
  for (Gaussian base = *this; exponent != 0; exponent /= 2, base = base * base) {
    if (exponent % 2 != 0) result = result * base;
  }
  return result;
}

Gaussian firstRoot(const Part& part, u64 order) {
  const u64 q = part.modulus;
  const u32 bits = part.traits().mersenneBits;
  const u64 highestOrder = bits != 0 ? u64{mersenneOddOrders} << 31 : q + 1;
  const u64 overRootTwo = u64{1} << bits / 2;
  for (u64 x = 1;; ++x) {
    const Gaussian generator = Gaussian{q, x, 1}.power((Gaussian::Wide{q} * q - 1) / highestOrder);
    const Gaussian eighth = generator.power(highestOrder / 8);
    const bool turnsRight =
        bits != 0 ? eighth == Gaussian{q, overRootTwo, q - overRootTwo} : eighth * eighth == Gaussian{q, 0, q - 1};
    if (turnsRight && hasOrder(generator, highestOrder)) return generator.power(highestOrder / order);
  }
}

ShoupConstant shoupConstant(u64 x, u64 q) {
  // Without its nearest residue, x 2^32 is a multiple of q.
  const i64 value = balanced(x, q);
  const i64 ratio = (value * (i64{1} << 32) - balanced((x << 32) % q, q)) / static_cast<i64>(q);
  return {static_cast<i32>(value), static_cast<i32>(ratio)};
}

}  // namespace nightjar
