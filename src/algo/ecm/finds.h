// From a tested batch to the factors that can be reported. This is the CPU's share of ECM.
#pragma once

#include "algo/ecm/batch.h"
#include "algo/ecm/order.h"

namespace nightjar {

struct EcmFind {
  u64 sigma = 0;
  u32 stage = 1;                   // by whose end this curve shows all its factors
  std::vector<mpz_class> factors;  // verified and split, in rising order
};

struct Examined {
  // Each new factor is in one of them. Neither a known factor nor all that those leave of 2^p - 1 ever is.
  std::vector<EcmFind> finds;

  // If the order keeps stage 1: each curve's x, modulo what the known factors and `stage1Divisor` leave of 2^p - 1.
  // Empty if that is nothing.
  std::vector<mpz_class> stage1;
  mpz_class stage1Divisor = 1;  // what stage 1 has found
};

// Takes a product for each curve and one GCD, and more only after a hit. What an earlier batch has `found` is left out.
Examined examine(const EcmOrder& order, const EcmBatch& batch, const std::vector<mpz_class>& found = {});

}  // namespace nightjar
