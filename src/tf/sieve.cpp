#include "tf/sieve.h"

#include <algorithm>
#include <array>
#include <bit>

#include "math/primes.h"

namespace nightjar {
namespace {

// The primes from 5 on; 3 divides every class modulus. The least candidate, 2019, is above them all.
constexpr std::array<std::array<u32, 4>, Sieve::patterns> patternPrimes = {{{5, 7, 11, 13},
                                                                            {17, 19, 23},
                                                                            {29, 31, 37},
                                                                            {41, 43, 47},
                                                                            {53, 59},
                                                                            {61, 67},
                                                                            {71, 73},
                                                                            {79, 83},
                                                                            {89, 97},
                                                                            {101, 103},
                                                                            {107, 109}}};
constexpr u32 lastPatternPrime = 109;

// 32 threads are worth a prime that hits a segment this often.
constexpr u32 frequentHits = 64;

Sieve::Divisor makeDivisor(u32 value) { return {value, static_cast<u32>((u64{1} << 32) / value)}; }

// Bit i of a table is set if one of its primes divides i. Returns their product, which is its period in words.
u32 appendTable(std::vector<u32>& tables, const std::vector<u32>& primes, u32 extraWords) {
  u32 period = 1;
  for (const u32 prime : primes) period *= prime;
  const std::size_t start = tables.size();
  tables.resize(start + period + extraWords);
  for (const u32 prime : primes) {
    for (u32 bit = 0; bit < 32 * (period + extraWords); bit += prime) tables[start + bit / 32] |= 1U << bit % 32;
  }
  return period;
}

}  // namespace

// Primes beyond the square root of the candidates strike nothing new, and a short class repays only a short list.
u32 Sieve::limitFor(const Level& level, const TfMethod& method) {
  const u64 root = u64{1} << std::min(level.bits() / 2, 32U);
  return static_cast<u32>(std::min({u64{method.sieveLimit}, root, std::bit_ceil(level.stretch(0, 16).count)}));
}

std::array<u32, 3> Sieve::keyFor(const Level& level, const TfMethod& method) {
  const u32 limit = limitFor(level, method);
  return {level.modulus(), limit, level.exponent() <= limit ? level.exponent() : 0};
}

Sieve::Sieve(const Level& level, const TfMethod& method) {
  for (const auto& group : patternPrimes) {
    std::vector<u32> primes;
    std::ranges::copy_if(group, std::back_inserter(primes),
                         [&](u32 prime) { return prime != 0 && level.modulus() % prime != 0; });
    divisors.push_back(makeDivisor(appendTable(tables, primes, method.segmentWords)));
  }
  frequentEnd = rareStart = patterns;
  forEachPrime(lastPatternPrime, std::max(limitFor(level, method), lastPatternPrime), [&](u64 prime) {
    if (prime == level.exponent()) return;
    divisors.push_back(makeDivisor(static_cast<u32>(prime)));
    if (prime < method.segmentBits() / frequentHits) ++frequentEnd;
    if (prime < method.segmentBits()) ++rareStart;
  });
  end = static_cast<u32>(divisors.size());
  const u32 padding = TfMethod::batch * method.groupSize;
  const Divisor last = divisors.back();
  if (end > frequentEnd) divisors.resize(end + padding, last);
  tables.resize(tables.size() + padding);
}

}  // namespace nightjar
