// GMP-ECM's save files, from which `ecm -resume` goes on with its own stage 2. Each curve has a line.
#pragma once

#include <span>

#include "base/files.h"
#include "math/big.h"

namespace nightjar {

struct Stage1Curves {
  u32 exponent = 0;
  std::vector<mpz_class> divisors;  // the number is 2^p - 1 over their product
  u64 b1 = 0;
  u64 firstSigma = 0;
  std::span<const mpz_class> x;  // modulo the number, for sigmas in a row
};

void encodeGmpEcmFile(const Stage1Curves& curves, const ByteSink& put);

}  // namespace nightjar
