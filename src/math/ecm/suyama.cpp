#include "math/ecm/suyama.h"

#include "math/mersenne.h"

namespace nightjar {

SuyamaCurve::SuyamaCurve(u64 sigma) : u(big(sigma) * big(sigma) - 5), v(4 * big(sigma)) {}

mpz_class SuyamaCurve::a24(const mpz_class& modulus) const {
  const mpz_class denominator = 16 * x() * v;
  mpz_class coprime = modulus;
  mpz_class inverse;
  while (mpz_invert(inverse.get_mpz_t(), denominator.get_mpz_t(), coprime.get_mpz_t()) == 0)
    coprime /= gcd(coprime, denominator);
  const mpz_class difference = v - u;
  mpz_class value = difference * difference * difference * (3 * u + v) * inverse;
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), coprime.get_mpz_t());
  return value;
}

std::vector<mpz_class> quotients(std::span<const mpz_class> x, std::span<const mpz_class> z, u32 exponent,
                                 const mpz_class& divisor) {
  std::vector<mpz_class> values(x.size());
  mpz_class product = 1;
  for (std::size_t i = 0; i < x.size(); ++i) {
    values[i] = reduce(x[i] * product, exponent);
    product = reduce(product * z[i], exponent);
  }
  mpz_class inverse;
  mpz_invert(inverse.get_mpz_t(), product.get_mpz_t(), divisor.get_mpz_t());
  for (std::size_t i = x.size(); i-- > 0;) {
    values[i] = reduce(values[i] * inverse, exponent) % divisor;
    inverse = reduce(inverse * z[i], exponent);
  }
  return values;
}

}  // namespace nightjar
