#include "algo/powers.h"

#include <algorithm>
#include <bit>

namespace nightjar {

void raiseByWindows(Engine& engine, Reg x, std::span<const Spectrum> oddPowers, const mpz_class& bits, u64 top,
                    u64 bottom) {
  const auto bit = [&](u64 index) { return static_cast<u64>(bitAt(bits, index)); };
  const auto widest = static_cast<u64>(std::bit_width(oddPowers.size()));
  while (top > bottom) {
    u64 low = bit(top - 1) == 0 ? top - 1 : top - std::min(widest, top - bottom);
    while (low + 1 < top && bit(low) == 0) ++low;
    u64 window = 0;
    for (u64 index = top; index-- > low;) window = 2 * window + bit(index);
    engine.square(x, top - low);
    if (window != 0) engine.multiply(x, oddPowers[window / 2]);
    top = low;
  }
}

}  // namespace nightjar
