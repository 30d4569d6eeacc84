#include "math/pm1/wheel.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace nightjar {
namespace {

constexpr std::array wheelPrimes{2U, 3U, 5U, 7U, 11U, 13U, 17U, largestWheelPrime};

}  // namespace

bool isWheel(u64 d) {
  if (d < 4 || d > largestWheel || d % 2 != 0) return false;
  for (const u32 prime : wheelPrimes) {
    while (d % prime == 0) d /= prime;
  }
  return d == 1;
}

u32 halfTotient(u32 d) {
  u32 totient = d;
  for (const u32 prime : wheelPrimes) {
    if (d % prime == 0) totient -= totient / prime;
  }
  return totient / 2;
}

std::vector<u32> wheelOffsets(u32 d, u32 count) {
  std::vector<u32> offsets;
  for (u32 j = 1; offsets.size() < count; j += 2) {
    if (std::gcd(j, d) == 1) offsets.push_back(j);
  }
  return offsets;
}

// No wheel is a multiple of all the primes, so the last needs no test.
u32 relocator(u32 d) {
  return *std::find_if(wheelPrimes.begin(), wheelPrimes.end() - 1, [d](u32 prime) { return d % prime != 0; });
}

}  // namespace nightjar
