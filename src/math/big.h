// GMP's integers. Include this, never gmpxx.h.
//
// GMP's small operands and bit indices are of type `long`, which has 32 bits on Windows. So a 64-bit number goes in
// through big() and comes out through low64(). The calls that would return its low half without a word are poisoned on
// both systems. Passing one in does not compile for Windows: it is ambiguous in C++, and narrows in C.
#pragma once

#include <gmpxx.h>

#include <climits>
#include <limits>

#include "base/types.h"

#undef mpz_get_ui
#undef mpz_get_si
#undef mpz_fits_ulong_p
#undef mpz_fits_slong_p
#pragma GCC poison get_ui get_si fits_ulong_p fits_slong_p mpz_get_ui mpz_get_si mpz_fits_ulong_p mpz_fits_slong_p
#if LONG_MAX == INT_MAX
#pragma GCC diagnostic error "-Wconversion"
#endif

namespace nightjar {

static_assert(GMP_NUMB_BITS == 64);

// GMP ends the process rather than make a number whose bits it could not count.
constexpr u64 mostBigBits = std::numeric_limits<mp_bitcnt_t>::max();

inline mpz_class big(u64 value) {
  mpz_class number;
  *mpz_limbs_write(number.get_mpz_t(), 1) = value;
  mpz_limbs_finish(number.get_mpz_t(), 1);
  return number;
}

inline mpz_class signedBig(i64 value) {
  const auto bits = static_cast<u64>(value);
  return value < 0 ? mpz_class(-big(0 - bits)) : big(bits);
}

// The low bits of a value that is not negative.
inline u64 low64(const mpz_class& value) { return mpz_getlimbn(value.get_mpz_t(), 0); }
inline u32 low32(const mpz_class& value) { return static_cast<u32>(low64(value)); }

// Of a value that is not negative.
inline bool bitAt(const mpz_class& value, u64 index) {
  return (mpz_getlimbn(value.get_mpz_t(), static_cast<mp_size_t>(index / 64)) >> index % 64 & 1) != 0;
}

}  // namespace nightjar
