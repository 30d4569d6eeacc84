// GF(q^2) for q = 2^Bits - 1 on the host, for the tables of the integer transforms.
#pragma once

#include "ibdwt/plan/number_type.h"

namespace nightjar {

template <u32 Bits>
struct Gaussian {
  using Wide = unsigned __int128;
  static constexpr u64 q = (u64{1} << Bits) - 1;

  u64 x = 0, y = 0;  // below q

  bool operator==(const Gaussian&) const = default;

  Gaussian operator+(const Gaussian& b) const { return {(x + b.x) % q, (y + b.y) % q}; }
  Gaussian operator-(const Gaussian& b) const { return {(x + q - b.x) % q, (y + q - b.y) % q}; }
  Gaussian operator*(const Gaussian& b) const {
    return {static_cast<u64>((Wide{x} * b.x + Wide{q - y} * b.y) % q),
            static_cast<u64>((Wide{x} * b.y + Wide{y} * b.x) % q)};
  }

  Gaussian power(Wide exponent) const {
    Gaussian result{1};
    for (Gaussian base = *this; exponent != 0; exponent /= 2, base = base * base) {
      if (exponent % 2 != 0) result = result * base;
    }
    return result;
  }

  static Gaussian inverseOf(u64 n) { return Gaussian{n % q}.power(q - 2); }

  // Like exp(-2 pi i k / order): all orders take their roots from one generator, whose eighth root is (1 - i) / sqrt 2.
  static Gaussian root(u64 k, u64 order) {
    static const Gaussian generator = findGenerator();
    return generator.power(highestOrder / order * (k % order));
  }

 private:
  static constexpr u64 highestOrder = u64{oddOrders} << 31;

  static Gaussian findGenerator() {
    constexpr u64 overRootTwo = u64{1} << Bits / 2;
    for (u64 x = 1;; ++x) {
      const Gaussian candidate = Gaussian{x, 1}.power((Wide{q} * q - 1) / highestOrder);
      const auto rootOfOrder = [&](u64 order) { return candidate.power(highestOrder / order); };
      if (rootOfOrder(8) == Gaussian{overRootTwo, q - overRootTwo} && rootOfOrder(3) != Gaussian{1} &&
          rootOfOrder(7) != Gaussian{1})
        return candidate;
    }
  }
};

}  // namespace nightjar
