#include "math/pm1/factors.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "base/error.h"
#include "math/mersenne.h"
#include "math/primes.h"
#include "math/splitting.h"

namespace nightjar {
namespace {

// The first factors of `number` to show in a run of P-1, and the prime at which they do.
struct Sighting {
  mpz_class divisor = 1;
  u64 prime = 0;
};

// Goes through the primes in (from, to], a batch to a GCD. `valueAt(q)` is 1 modulo the factors that show at q.
Sighting watch(const mpz_class& number, u64 from, u64 to, const std::function<mpz_class(u64)>& valueAt) {
  constexpr u64 batchWidth = 1 << 16;
  for (; from < to; from += batchWidth) {
    std::vector<Sighting> terms;
    mpz_class product = 1;
    forEachPrime(from, std::min(to, from + batchWidth), [&](u64 prime) {
      terms.push_back({valueAt(prime) - 1, prime});
      product = product * terms.back().divisor % number;
    });
    if (gcd(product, number) == 1) continue;
    for (Sighting& term : terms) {
      if ((term.divisor = gcd(term.divisor, number)) != 1) return term;
    }
  }
  return {};
}

Sighting replay(const mpz_class& number, mpz_class x, Bounds bounds) {
  Sighting seen = watch(number, 0, bounds.b1, [&](u64 prime) {
    for (u64 room = bounds.b1; room >= prime; room /= prime) x = powerModulo(x, prime, number);
    return x;
  });
  if (seen.prime != 0) return seen;

  std::vector<mpz_class> byGap{1};
  mpz_class value = powerModulo(x, bounds.b1, number);
  u64 last = bounds.b1;
  return watch(number, bounds.b1, bounds.b2, [&](u64 prime) {
    while (byGap.size() <= prime - last) byGap.emplace_back(byGap.back() * x % number);
    value = value * byGap[prime - last] % number;
    last = prime;
    return value;
  });
}

// Factors that show at the same prime are told apart by taking that prime first, until their orders run out.
std::optional<mpz_class> splitByOrder(const mpz_class& number, u32 exponent, Bounds bounds) {
  mpz_class x = powerModulo(3, 2 * u64{exponent}, number);
  while (x != 1) {
    const Sighting seen = replay(number, x, bounds);
    if (seen.prime == 0) break;
    if (seen.divisor != number) return seen.divisor;
    x = powerModulo(x, seen.prime, number);
  }
  return std::nullopt;
}

}  // namespace

std::vector<mpz_class> newFactors(mpz_class divisor, u32 exponent, std::span<const mpz_class> known, Bounds bounds) {
  const auto isWhole = [&](const mpz_class& value) { return mpz_popcount(value.get_mpz_t()) == exponent; };
  if (exponent >= leastExponentNeverAllFound && isWhole(divisor)) {
    throw Error(Status::hardware, "P-1 of M{} gave the whole number as its factor", exponent);
  }
  for (const mpz_class& factor : known) divisor /= gcd(divisor, factor);

  std::vector<mpz_class> factors = splitAndVerify(
      divisor, exponent, [&](const mpz_class& number) { return splitByOrder(number, exponent, bounds); });
  std::erase_if(factors, isWhole);
  return factors;
}

}  // namespace nightjar
