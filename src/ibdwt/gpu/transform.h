// The passes of one plan and exponent, over one work array.
#pragma once

#include <map>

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

  Health health();

  std::deque<RowPass::Plane>& planes() { return rows_.planes(); }

  // Free for other uses while the array holds nothing.
  Memory& array() { return *array_; }
  Memory& carries() { return *carries_; }

 private:
  void toWords(Memory& words, const Affine& affine, u32 gain);

  Device& device_;
  Plan plan_;
  Weights weights_;
  std::map<u32, std::vector<std::byte>> steps_;  // by gain
  u32 ticketCount_ = 0;

  std::unique_ptr<Kernel> carry_, toWords_, applyCarries_, fromWords_;
  std::unique_ptr<Memory> array_, carries_, boxes_, receipts_, tickets_, health_, positions_, lanes_, twiddles_;
  RowPass rows_;
};

}  // namespace nightjar
