// Integers as little-endian bytes, the form in which residues are stored and hashed.
#pragma once

#include <string>
#include <string_view>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

// Proofs and CERT files hold a residue in whole bytes; checkpoints and proof points in whole 32-bit words.
constexpr std::size_t residueBytes(u32 exponent) { return ceilDiv(exponent, 8); }
constexpr std::size_t residueWordBytes(u32 exponent) { return 4 * ceilDiv(exponent, 32); }

// Padded with zeros to `size`. Throws std::invalid_argument if the value is negative or does not fit.
std::string toBytes(const mpz_class& value, std::size_t size);

// The same bytes without a copy and without the padding; valid until `value` changes.
std::string_view viewBytes(const mpz_class& value);

mpz_class fromBytes(std::string_view bytes);

// `count` bits of a value that is not negative, from bit `lowest` up, at a cost that does not grow with its length.
mpz_class bitsFrom(const mpz_class& value, u64 lowest, u32 count);

}  // namespace nightjar
