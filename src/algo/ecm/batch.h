// Curves with sigmas in a row that have all come equally far, as plain integers. A batch can be cut in two at any time,
// which is how it goes on where fewer lanes fit.
#pragma once

#include "algo/job.h"
#include "math/pm1/bounds.h"
#include "math/pm1/coverage.h"

namespace nightjar {

struct EcmBatch {
  static EcmBatch fresh(u32 exponent, u64 firstSigma, u32 curves);

  u64 firstSigma = 0;
  std::vector<mpz_class> x, z;     // the points, which stage 2 leaves as they are
  std::vector<mpz_class> product;  // of z and all that stage 2 has tested; empty before that
  Coverage coverage;               // `done` runs through the primes of stage 1, and on through those of stage 2
  u64 steps = 0;                   // of nominalProducts()

  u32 size() const { return static_cast<u32>(x.size()); }
  bool isTested(Bounds bounds) const { return coverage.done >= bounds.b2; }

  // For each curve, a multiple of the factors that it has found.
  const std::vector<mpz_class>& residues() const { return product.empty() ? z : product; }

  // Keeps the first `curves`, and returns the others.
  EcmBatch cutAfter(u32 curves);

  // A snapshot has room for any number of batches. docs/checkpoints.md lists the entries.
  void writeTo(Snapshot& state, u64 index) const;
  static EcmBatch readFrom(const Snapshot& state, u64 index);
};

}  // namespace nightjar
