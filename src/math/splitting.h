// Takes a divisor of 2^p - 1 apart.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "math/big.h"

namespace nightjar {

// A proper divisor of a composite number, if it can find one.
using Splitter = std::function<std::optional<mpz_class>(const mpz_class&)>;

// In rising order. A factor is composite only if neither `splitter` nor a few seconds of Pollard's rho split it. Throws
// an Error with Status::hardware if one does not divide 2^p - 1.
std::vector<mpz_class> splitAndVerify(const mpz_class& divisor, u32 exponent, const Splitter& splitter);

}  // namespace nightjar
