// The sequences of the tests, straight from their definitions.
#pragma once

#include <fmt/core.h>

#include <string>

#include "math/mersenne.h"

namespace nightjar {

inline mpz_class powerMod(const mpz_class& base, const mpz_class& power, u32 exponent) {
  mpz_class result;
  mpz_powm(result.get_mpz_t(), base.get_mpz_t(), power.get_mpz_t(), mersenne(exponent).get_mpz_t());
  return result;
}

// 3^(2^k) modulo 2^p - 1.
inline mpz_class prpTerm(u32 exponent, u64 k) { return powerMod(3, mpz_class(1) << static_cast<u32>(k), exponent); }

inline mpz_class llTerm(u32 exponent, u64 k) {
  const mpz_class modulus = mersenne(exponent);
  mpz_class term = 4;
  for (u64 i = 0; i < k; ++i) term = (term * term + modulus - 2) % modulus;
  return term;
}

// As logs and results give them.
inline std::string hex64(const mpz_class& value) { return fmt::format("{:016x}", low64(value)); }
inline std::string prpRes64(u32 exponent) { return hex64(powerMod(3, mersenne(exponent) - 1, exponent)); }
inline std::string llRes64(u32 exponent) { return hex64(llTerm(exponent, exponent - 2)); }

}  // namespace nightjar
