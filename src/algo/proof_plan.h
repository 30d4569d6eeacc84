// The shape of a PRP proof: Pietrzak's scheme (2018) in the form that GIMPS calls version 2.
//
// With x_k = 3^(2^k), spans s_0 = p and s_i = ceil(s_(i-1) / 2), level i of a proof is one "middle" residue, made from
// the x_k at which k is s_i plus any sum of earlier spans. No level depends on a later one, so the first levels of a
// proof are a proof of lower power.
#pragma once

#include <string>
#include <vector>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

u64 proofSpan(u32 exponent, u32 level);

// The 2^(level - 1) iterations that only this level needs, rising. Levels count from 1.
std::vector<u64> levelPoints(u32 exponent, u32 level);

// The points of levels 1 to `power`, a level after another: the order in which a build reads them.
std::vector<u64> proofPoints(u32 exponent, u32 power);

// Balances the building of a proof against its verification; 0 for exponents too small to need one.
u32 bestProofPower(u32 exponent);

// The highest power whose points are distinct and come before the last iteration.
u32 highestProofPower(u32 exponent);

// The chain of SHA3-256 digests that turns x_p and the middles into 64-bit exponents.
class ProofHashes {
 public:
  explicit ProofHashes(u32 exponent) : exponent_(exponent) {}

  u64 next(const mpz_class& residue);

 private:
  u32 exponent_;
  std::string digest_;
};

}  // namespace nightjar
