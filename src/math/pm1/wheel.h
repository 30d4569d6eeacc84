// Both methods of stage 2 test the numbers m * D +- j, where the offset j shares no factor with the even number D.
#pragma once

#include <vector>

#include "base/types.h"

namespace nightjar {

// No D has a larger prime factor. Primes up to here never have that form, so stage 2 starts by raising x to them.
constexpr u32 largestWheelPrime = 19;
constexpr u32 largestWheel = 30030;

bool isWheel(u64 d);

// How many offsets lie below d / 2: phi(d) / 2, for d from 4.
u32 halfTotient(u32 d);

// The first `count` positive integers that share no factor with d.
std::vector<u32> wheelOffsets(u32 d, u32 count);

// The least prime c that does not divide d. x^q - 1 divides x^(cq) - 1, so testing (B2 / c, B2] covers all below.
u32 relocator(u32 d);

// The m of the multiple of d that is nearest to `number`.
constexpr u64 blockOf(u64 number, u32 d) { return (number + d / 2) / d; }

}  // namespace nightjar
