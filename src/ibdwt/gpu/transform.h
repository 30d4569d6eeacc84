// The passes of one plan and exponent, over one work array.
#pragma once

#include <map>

#include "ibdwt/gpu/column_pass.h"
#include "ibdwt/gpu/row_pass.h"
#include "ibdwt/tables/weights.h"

namespace nightjar {

class Transform {
 public:
  Transform(Device& device, const TransformKernels& kernels, u32 exponent, const Needs& needs);

  static u64 bytes(const Plan& plan, const Needs& needs);

  // The array is in one of two states. These two leave it *forward*: with its columns transformed.
  void fromWords(const Memory& words);
  void carry(const Affine& affine);

  // Takes a forward array, except `untransform`, and leaves a *product* that awaits its carry, except `transform`.
  void rows(RowOperation operation, Spectrum y = {}, Spectrum w = {});

  void productToWords(Memory& words, const Affine& affine);
  void forwardToWords(Memory& words);

  Health health() { return columns_.health().front(); }

  std::deque<RowPass::Plane>& planes() { return rows_.planes(); }

  // Free for other uses while the array holds nothing.
  Memory& array() { return *array_; }
  Memory& carries() { return columns_.carries(); }

 private:
  ColumnPass::Exponent withGain(u32 gain) const { return {*positions_, Argument(steps_.at(gain))}; }

  Plan plan_;
  Weights weights_;
  std::map<u32, std::vector<std::byte>> steps_;  // by gain
  std::unique_ptr<Memory> array_, positions_;
  ColumnPass columns_;
  RowPass rows_;
};

}  // namespace nightjar
