// What one line of ECM asks for.
#pragma once

#include <optional>
#include <vector>

#include "math/big.h"
#include "math/pm1/bounds.h"

namespace nightjar {

struct EcmOrder {
  u32 exponent = 0;
  Bounds bounds;
  u64 curves = 1;
  std::optional<u64> sigma;  // of the first curve, which the others follow; empty for random ones
  std::vector<mpz_class> knownFactors;
  bool keepsStage1 = false;  // for another program's stage 2
};

}  // namespace nightjar
