// Stage 1 of ECM: multiplies each curve's point by lcm(1, ..., B1), a prime at a time.
#pragma once

#include <primesieve/iterator.hpp>

#include "algo/ecm/stage.h"

namespace nightjar {

class EcmStage1 : public EcmStage {
 public:
  static constexpr u32 registers = 11;  // the curve, PRAC's three points, and four for a sum

  // Of one curve, exactly.
  static u64 countProducts(u64 b1);

  EcmStage1(BatchEngine& engine, EcmBatch& batch, u64 b1);

  bool step() override;
  bool isOver() const override { return batch_.coverage.done >= b1_; }
  void fetch() override;

 private:
  u64 b1_;
  Point point_;
  primesieve::iterator primes_;
};

}  // namespace nightjar
