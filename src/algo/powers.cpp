#include "algo/powers.h"

#include <algorithm>
#include <array>
#include <bit>

namespace nightjar {

void raiseByBits(Engine& engine, Reg x, std::span<const Spectrum> oddPowers, const mpz_class& bits, u64 top,
                 u64 bottom) {
  const auto widest = static_cast<u64>(std::bit_width(oddPowers.size()));
  for (u64 low = 0; top > bottom; top = low) {
    const bool set = bitAt(bits, top - 1);
    if (!set || oddPowers.empty()) {
      // A run of equal bits that needs no spectrum is one call.
      for (low = top - 1; low > bottom && bitAt(bits, low - 1) == set;) --low;
      engine.square(x, top - low, {.times = set ? 3U : 1U});
    } else {
      for (low = top - std::min(widest, top - bottom); !bitAt(bits, low);) ++low;
      u64 window = 0;
      for (u64 index = top; index-- > low;) window = 2 * window + (bitAt(bits, index) ? 1 : 0);
      engine.square(x, top - low);
      engine.multiply(x, oddPowers[window / 2]);
    }
  }
}

void raiseTo(Engine& engine, Reg x, const mpz_class& exponent, Spectrum base, std::optional<Spectrum> cube) {
  if (exponent == 0) return engine.write(x, 1);
  auto left = static_cast<u32>(mpz_sizeinbase(exponent.get_mpz_t(), 2)) - 1;  // x is the power for the bits above these
  engine.transform(base, x);
  if (!cube || exponent < 3) return raiseByBits(engine, x, {&base, 1}, exponent, left, 0);

  // Making the cube is also the start of the power, for every exponent from 3 begins with 3, 4 or 5.
  engine.square(x);
  engine.multiply(x, base);
  engine.transform(*cube, x);
  left -= bitAt(exponent, left - 1) ? 1 : 2;
  for (u32 reached = 3; reached < exponent >> left; ++reached) engine.multiply(x, base);
  raiseByBits(engine, x, std::array{base, *cube}, exponent, left, 0);
}

}  // namespace nightjar
