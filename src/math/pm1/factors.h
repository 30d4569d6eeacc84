// From what P-1 computed to the factors that can be reported.
#pragma once

#include <span>
#include <vector>

#include "math/big.h"
#include "math/pm1/bounds.h"

namespace nightjar {

// From here on the factors of 2^p - 1 are never all found at once, so a product of 0 can only be a fault.
constexpr u32 leastExponentNeverAllFound = 1000;

// The factors in a GCD with 2^p - 1 that are not known yet, in rising order, each of them verified. 2^p - 1 itself is
// never among them. A factor is composite only if neither P-1 modulo it nor a few seconds of Pollard's rho split it.
std::vector<mpz_class> newFactors(mpz_class divisor, u32 exponent, std::span<const mpz_class> known, Bounds bounds);

}  // namespace nightjar
