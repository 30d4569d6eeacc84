// Residues modulo 2^p - 1 on the CPU.
#pragma once

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

mpz_class mersenne(u32 exponent);

// Any integer, negative ones too, into [0, 2^p - 1).
mpz_class reduce(mpz_class value, u32 exponent);

// The low 64 bits of a value that is not negative.
u64 res64(const mpz_class& value);

mpz_class powerModulo(const mpz_class& base, u64 exponent, const mpz_class& modulus);

bool dividesMersenne(const mpz_class& factor, u32 exponent);

bool isPrime(u64 n);

}  // namespace nightjar
