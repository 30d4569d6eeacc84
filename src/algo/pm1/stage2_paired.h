// Stage 2 by pairs: piece *= x^((mD)^2) - x^(j^2), with both operands kept as spectra. math/pm1/pairing.h makes the
// plan.
#pragma once

#include <future>

#include "algo/pm1/stage2.h"
#include "engine/engine_source.h"
#include "math/pm1/pairing.h"

namespace nightjar {

class PairedStage2 : public Stage2 {
 public:
  static Needs needs(const PairedShape& shape) {
    return {.registers = sharedRegisters, .spectra = sharedSpectra + shape.buffers};
  }

  // A step is a product.
  PairedStage2(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from, const PairedShape& shape);
  ~PairedStage2() override { abandoned_.request(); }

 private:
  bool proceed() override;
  bool takeNextLeg();
  void beginRound();
  void multiply(const PairedProduct& product);
  u64 offsetOf(const PairedProduct& product) const;

  PairedShape shape_;
  PairedPlan plan_;
  std::size_t next_ = 0;      // into the plan's products
  std::size_t roundEnd_ = 0;  // likewise
  u64 block_ = 0;             // where the walk stands, counted like the plan's

  Stop abandoned_;
  std::future<std::pair<Coverage, PairedPlan>> nextLeg_;  // valid while it is being planned
};

struct ProductCount {
  u64 products = 0;
  bool exact = true;  // a range that would take seconds to count is estimated
};

// What a PairedStage2 has left to do.
ProductCount countProducts(Coverage coverage, u64 b2, const PairedShape& shape);

}  // namespace nightjar
