// A PRP proof as GIMPS stores it: five lines of text, then x_p and the middles in ceil(p / 8) bytes each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

struct Proof {
  static constexpr u32 maxPower = 15;

  u32 exponent = 0;
  std::vector<mpz_class> knownFactors;
  std::vector<mpz_class> residues;  // x_p, then one middle for each level

  u32 power() const { return static_cast<u32>(residues.size()) - 1; }
  bool operator==(const Proof&) const = default;
};

// <p>-<power>.proof, or with a tag <p>-<power>-<tag>.proof.
std::string proofFileName(const Proof& proof, std::string_view tag = "");

std::string encodeProof(const Proof& proof);

// Takes only what encodeProof gives, with residues from 1 to 2^p - 2. Throws an Error with Status::failed that says
// what else it found.
Proof decodeProof(std::string_view bytes);

}  // namespace nightjar
