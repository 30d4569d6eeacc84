// The column pass, with its tables and its mail, for a single residue or a batch.
#pragma once

#include "engine/engine.h"
#include "ibdwt/gpu/transform_kernels.h"

namespace nightjar {

// Of one exponent's Weights::positions.
u64 positionBytes(const Plan& plan);

class ColumnPass {
 public:
  // The most of each in a launch.
  struct Room {
    u32 fused = 1;      // residues of `carry`
    u32 words = 1;      // residues of `toWords`
    u32 exponents = 1;  // each has its own health
  };

  // What Weights gives. For Serving::tests all three are tables, as carryColumns reads them.
  struct Exponent {
    const Memory& positions;
    Argument steps;
  };

  ColumnPass(Device& device, const TransformKernels& kernels, Memory& arrays, Room room);

  // With the positions of its exponents, and the tables of both passes.
  static u64 bytes(const Plan& plan, Room room);

  void carry(const Exponent& exponent, const Argument& affine, const Batch& batch = singleResidue);
  void toWords(Memory& words, const Exponent& exponent, const Argument& affine, const Batch& batch = singleResidue);
  void fromWords(const Memory& words, const Exponent& exponent, const Batch& batch = singleResidue);

  // By exponent, since the last call.
  std::vector<Health> health();

  // Free for other uses between calls.
  Memory& carries() { return *carries_; }

 private:
  Argument argumentOf(const Batch& batch) const;

  Device& device_;
  Plan plan_;
  Serving serving_;
  Memory& arrays_;
  u32 exponents_;
  u32 ticketCount_ = 0;  // of a residue

  std::unique_ptr<Kernel> carry_, toWords_, applyCarries_, fromWords_;
  std::unique_ptr<Memory> carries_, boxes_, receipts_, tickets_, health_, lanes_, twiddles_;
};

}  // namespace nightjar
