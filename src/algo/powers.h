// Powers from the top bit down, by sliding windows, all on one register so that the engine can fuse the whole run.
#pragma once

#include <optional>
#include <span>

#include "engine/engine.h"

namespace nightjar {

// x = x^(2^(top - bottom)) * base^(the bits from `bottom` up to, but without, `top`).
//
// `oddPowers` holds base, base^3, base^5 and so on; their number is a power of two. With none the base is 3, which
// rides on the carries and costs nothing.
void raiseByBits(Engine& engine, Reg x, std::span<const Spectrum> oddPowers, const mpz_class& bits, u64 top,
                 u64 bottom);

// x = x^exponent, overwriting the spectra. With `cube`, a window of two bits saves a third of the multiplications;
// wider windows lose more on their tables than they save on 64 bits.
void raiseTo(Engine& engine, Reg x, const mpz_class& exponent, Spectrum base,
             std::optional<Spectrum> cube = std::nullopt);

}  // namespace nightjar
