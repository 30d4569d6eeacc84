#include "ibdwt/plan/parts.h"

#include <numeric>

#include "math/mersenne.h"

namespace nightjar {

std::vector<Part> idealPartsOf(NumberType type) {
  std::vector<Part> parts;
  for (const Field field : fieldsOf(type)) {
    const u32 bits = traitsOf(field).mersenneBits;
    parts.push_back({field, field == Field::smallPrime ? smallPrimeLimit : bits != 0 ? (u64{1} << bits) - 1 : 1});
  }
  return parts;
}

u64 productModulo(std::span<const Part> parts, u64 q) {
  u64 product = 1;
  for (const Part& part : parts) product = product * (part.modulus % q) % q;
  return product;
}

// With q = -1 modulo n, the elements of norm 1 in GF(q^2), of which there are q + 1, include the roots of order n. And
// as q = 7 modulo 8, 2 is a square, and its order divides (q - 1) / 2, which is prime to n: so 2 has an n-th root.
std::vector<Part> partsOf(NumberType type, u32 words) {
  constexpr u64 longestFilter = 2048;  // the polynomial stage 2 needs roots of this order too
  constexpr u64 smallest = 1 << 22;
  const u64 step = std::lcm(u64{words}, longestFilter);
  u64 next = smallPrimeLimit / step * step;
  std::vector<Part> parts = idealPartsOf(type);
  for (Part& part : parts) {
    if (part.field != Field::smallPrime) continue;
    while (next > smallest && !isPrime(static_cast<u32>(next - 1))) next -= step;
    if (next <= smallest) return {};
    part.modulus = next - 1;
    next -= step;
  }
  return parts;
}

}  // namespace nightjar
