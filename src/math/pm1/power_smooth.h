// The exponent of P-1's stage 1.
#pragma once

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

// The product, over all primes, of the largest power that is at most b1: the least common multiple of 1 ... b1.
mpz_class powerSmooth(u64 b1);

// powerSmooth(to) / powerSmooth(from), which also holds the raised powers of primes below `from`.
mpz_class powerSmoothRatio(u64 from, u64 to);

}  // namespace nightjar
