#include "tf/level.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nightjar {
namespace {

// The largest k whose candidate is below 2^bits.
u64 lastK(u32 exponent, u32 bits) {
  if (bits == 0) return 0;
  return low64(((mpz_class(1) << (bits - 1)) - 1) / exponent);
}

// More classes leave less to sieve, but each should still keep a large device busy for a while.
u32 modulusFor(u64 kCount) { return kCount >> 43 != 0 ? 4620 : kCount >> 36 != 0 ? 420 : 12; }

}  // namespace

Level::Level(u32 exponent, u32 bits)
    : exponent_(exponent),
      bits_(bits),
      firstK_(lastK(exponent, bits - 1) + 1),
      kCount_(lastK(exponent, bits) + 1 - firstK_),
      modulus_(modulusFor(kCount_)),
      stepsPerClass_(std::max<u64>(ceilDiv(kCount_, modulus_ * stepLength), 1)) {
  for (u32 k = 0; k < modulus_; ++k) {
    const u64 q = u64{exponent} * 2 * k + 1;
    if ((q % 8 == 1 || q % 8 == 7) && std::gcd(q, modulus_) == 1) residues_.push_back(k);
  }
}

Stretch Level::stretch(u64 step, u64 steps) const {
  const u64 toClass = (residues_[step / stepsPerClass_] + modulus_ - firstK_ % modulus_) % modulus_;
  const u64 offset = toClass + step % stepsPerClass_ * stepLength * modulus_;
  if (offset >= kCount_) return {};
  return {firstK_ + offset, std::min(steps * stepLength, ceilDiv(kCount_ - offset, modulus_))};
}

double gigahertzDaysOfLevel(u32 exponent, u32 bits) {
  return std::ldexp(0.016968 * 1680 / exponent, static_cast<int>(bits) - 48);
}

}  // namespace nightjar
