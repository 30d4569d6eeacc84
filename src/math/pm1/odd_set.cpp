#include "math/pm1/odd_set.h"

#include <algorithm>

#include "math/primes.h"

namespace nightjar {

OddSet::OddSet(u64 from, u64 to, const mpz_class& bits) : from_(from), to_(to), words_(ceilDiv(to - from, 128)) {
  const u64 given = std::min(mpz_size(bits.get_mpz_t()), words_.size());
  std::copy_n(mpz_limbs_read(bits.get_mpz_t()), given, words_.begin());
}

OddSet OddSet::ofPrimes(u64 from, u64 to) {
  OddSet primes(from, to);
  forEachPrime(std::max<u64>(from, 2), to, [&](u64 prime) { primes.insert(prime); });
  return primes;
}

mpz_class OddSet::bits() const {
  mpz_class bits;
  mpz_import(bits.get_mpz_t(), words_.size(), -1, sizeof(u64), 0, 0, words_.data());
  return bits;
}

u64 OddSet::size() const { return mpz_popcount(bits().get_mpz_t()); }

}  // namespace nightjar
