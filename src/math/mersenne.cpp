#include "math/mersenne.h"

namespace nightjar {

mpz_class mersenne(u32 exponent) { return (mpz_class(1) << exponent) - 1; }

mpz_class reduce(mpz_class value, u32 exponent) {
  // 2^p = 1, so the bits from p upwards are added to the low ones. Shifts round down, which also settles the sign.
  for (mpz_class high; (high = value >> exponent) != 0;) {
    mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), exponent);
    value += high;
  }
  if (mpz_scan0(value.get_mpz_t(), 0) == exponent) value = 0;
  return value;
}

u64 res64(const mpz_class& value) { return low64(value); }

mpz_class powerModulo(const mpz_class& base, u64 exponent, const mpz_class& modulus) {
  mpz_class result;
  mpz_powm(result.get_mpz_t(), base.get_mpz_t(), big(exponent).get_mpz_t(), modulus.get_mpz_t());
  return result;
}

bool dividesMersenne(const mpz_class& factor, u32 exponent) {
  return factor > 1 && powerModulo(2, exponent, factor) == 1;
}

// GMP's Baillie-PSW test has no false positive below 2^64.
bool isPrime(u64 n) { return mpz_probab_prime_p(big(n).get_mpz_t(), 1) != 0; }

}  // namespace nightjar
