// What the last residue of a PRP test says about 2^p - 1, or about its cofactor.
#pragma once

#include "work/context.h"

namespace nightjar {

// `last` is 3^(2^p). The error count and the proof are left for the caller.
PrpResult judgePrp(const Context& context, u32 exponent, const std::vector<mpz_class>& knownFactors,
                   const mpz_class& last, const Caution& caution);

}  // namespace nightjar
