#include "math/splitting.h"

#include <algorithm>

#include "base/error.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

// Every factor is 1 modulo 2p, which shortens the cycles of x^(2p) + c (Brent and Pollard, 1981).
std::optional<mpz_class> splitByRho(const mpz_class& number, u32 exponent) {
  constexpr u32 longestRun = 1 << 17;
  for (u32 c = 1; c <= 16; ++c) {
    mpz_class x = 3;
    mpz_class mark = x;
    mpz_class divisor = 1;
    for (u32 step = 1; divisor == 1; ++step) {
      if (step == longestRun) return std::nullopt;
      x = powerModulo(x, 2 * u64{exponent}, number) + c;
      divisor = gcd(x - mark, number);
      if ((step & (step - 1)) == 0) mark = x;
    }
    if (divisor != number) return divisor;
  }
  return std::nullopt;
}

void split(const mpz_class& number, u32 exponent, const Splitter& splitter, std::vector<mpz_class>& factors) {
  std::optional<mpz_class> part;
  if (mpz_probab_prime_p(number.get_mpz_t(), 25) == 0) {
    part = splitter(number);
    if (!part) part = splitByRho(number, exponent);
  }
  if (!part) {
    factors.push_back(number);
    return;
  }
  split(*part, exponent, splitter, factors);
  split(number / *part, exponent, splitter, factors);
}

}  // namespace

std::vector<mpz_class> splitAndVerify(const mpz_class& divisor, u32 exponent, const Splitter& splitter) {
  std::vector<mpz_class> factors;
  if (divisor != 1) split(divisor, exponent, splitter, factors);
  for (const mpz_class& factor : factors) {
    if (!dividesMersenne(factor, exponent)) {
      throw Error(Status::hardware, "a GCD gave {}, which does not divide M{}", factor.get_str(), exponent);
    }
  }
  std::ranges::sort(factors);
  return factors;
}

}  // namespace nightjar
