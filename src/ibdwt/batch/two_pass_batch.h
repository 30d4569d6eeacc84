// The BatchEngine for residues that are too large for a work-group.
//
// A register holds an array for each lane, as the column pass leaves it. Sums can be taken in that form, and a product
// is then the two passes of a squaring, with a second forward transform in its rows.
#pragma once

#include "engine/batch_engine.h"
#include "ibdwt/batch/batch_rows.h"
#include "ibdwt/gpu/column_pass.h"
#include "ibdwt/gpu/packer.h"
#include "ibdwt/tables/weights.h"

namespace nightjar {

class TwoPassBatch : public BatchEngine {
 public:
  static constexpr double headroomBits = 0.5;  // a word, for two operands that are each a sum of two

  struct Way {
    bool fused = true;    // otherwise every carry goes through the words
    u32 launchLanes = 1;  // the most that go through a program together
  };

  // The kernels must be those of Serving::lanes.
  TwoPassBatch(Device& device, const TransformKernels& kernels, u32 exponent, const BatchNeeds& needs, Way way);

  // All registers lie in one block.
  static u64 blockBytes(const Plan& plan, const BatchNeeds& needs);
  static u64 bytes(const Plan& plan, const BatchNeeds& needs, Way way);

  u32 exponent() const override { return exponent_; }
  u32 words() const override { return words_; }
  u32 lanes() const override { return needs_.lanes; }
  void write(Reg x, std::span<const mpz_class> values) override;
  std::vector<mpz_class> read(Reg x) override;
  void run(std::span<const Product> program) override;
  Health health() override { return columns_.health().front(); }

 private:
  u32 arrayOf(Reg x, u32 lane) const;
  Batch batchOf(Reg x, u32 lane) const;
  void runTogether(std::span<const Product> products, u32 firstLane, u32 lanes);

  u32 exponent_;
  u32 words_;
  BatchNeeds needs_;
  Way way_;
  std::vector<std::byte> steps_;
  std::vector<std::byte> readingSteps_;  // which make up for the row pass that has not run
  Weights::CarryAffine plain_;
  std::unique_ptr<Memory> arrays_, positions_, scratchWords_, limbs_;
  ColumnPass columns_;
  BatchRows rows_;
  Packer packer_;
};

}  // namespace nightjar
