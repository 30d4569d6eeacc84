// Squares several residues of one plan with each pair of launches. Each has a slot, and an exponent of its own.
#pragma once

#include "ibdwt/batch/batch_rows.h"
#include "ibdwt/gpu/column_pass.h"
#include "ibdwt/tables/weights.h"

namespace nightjar {

class SquaringBatch {
 public:
  struct Step {
    u32 slot = 0;
    Affine carry;  // of the product that the slot holds
  };

  // The kernels must be those of Serving::tests.
  SquaringBatch(Device& device, const TransformKernels& kernels, u32 slots);

  // The exponent must suit the kernels' shape of the carry.
  void assign(u32 slot, u32 exponent);

  // A slot holds a product that awaits its carry. These copy it from and to the work array of an engine.
  void enter(u32 slot, const Memory& product);
  void leave(u32 slot, Memory& product);

  // Carries and squares in these slots.
  void square(std::span<const Step> steps);

  // Of one slot, since the last call for it.
  Health health(u32 slot);

 private:
  void copy(Memory& to, u32 toArray, const Memory& from, u32 fromArray);

  Device& device_;
  Plan plan_;
  std::vector<std::optional<Weights>> weights_;
  std::vector<Health> health_;  // fetched for all slots at once
  std::vector<std::byte> positionTable_, stepTable_;
  std::unique_ptr<Memory> arrays_, positions_, steps_;
  std::unique_ptr<Kernel> copy_;
  ColumnPass columns_;
  BatchRows rows_;
};

}  // namespace nightjar
