// Suyama's curves y^2 = x^3 + Ax^2 + x, whose orders are multiples of 12. A sigma names the same curve and point in
// GMP-ECM (-sigma 0:N) and in Prime95.
#pragma once

#include <span>
#include <vector>

#include "math/big.h"

namespace nightjar {

struct SuyamaCurve {
  explicit SuyamaCurve(u64 sigma);  // from 6

  // The first point is (u^3 : v^3).
  mpz_class x() const { return u * u * u; }
  mpz_class z() const { return v * v * v; }

  // (A + 2) / 4. Its denominator has a few hundred bits, so this costs no more than a few passes over the modulus. It
  // means nothing modulo a factor of the denominator, which stage 1 finds whatever the curve is.
  mpz_class a24(const mpz_class& modulus) const;

  mpz_class u, v;
};

// x[i] / z[i] modulo a divisor of 2^p - 1 that shares no factor with any z, by one inversion (Montgomery's trick).
std::vector<mpz_class> quotients(std::span<const mpz_class> x, std::span<const mpz_class> z, u32 exponent,
                                 const mpz_class& divisor);

}  // namespace nightjar
