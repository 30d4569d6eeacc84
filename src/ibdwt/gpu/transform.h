// The passes of one plan and exponent, over one work array. Each method queues the kernels of the same name.
#pragma once

#include "device/device.h"
#include "ibdwt/gpu/spectrum_store.h"
#include "ibdwt/plan/capacity.h"
#include "ibdwt/tables/lanes.h"
#include "ibdwt/tables/weights.h"

namespace nightjar {

// The compiled kernels of a plan. Making them touches no queue, so several plans may be built at once.
struct TransformKernels {
  // Without `spectra`, the row kernels but that for squaring may be missing.
  TransformKernels(Device& device, const Plan& plan, CarryShape carry, bool spectra = true);

  Plan plan;
  Schedule columnSchedule, rowSchedule;
  std::vector<std::shared_ptr<Program>> columns, rows;  // by the bits of WANTED; one program may serve several
  std::unique_ptr<Program> middle;
};

class Transform {
 public:
  Transform(Device& device, const TransformKernels& kernels, u32 exponent);

  static u64 bytes(const Plan& plan);

  // The array is in one of two states. `enter` and `carry` leave it entered: transformed up to the row pass.
  void enter(const Memory& words);
  void carry(const Affine& affine);

  // These take an entered array, except `untransform`, and leave a product that awaits its carry, except `transform`.
  void square();
  void multiply(SpectrumPlace y);
  void multiplyByDifference(SpectrumPlace plus, SpectrumPlace minus);
  void transform(SpectrumPlace to);
  void transformAndMultiply(SpectrumPlace to, SpectrumPlace y);  // two different spectra
  void untransform(SpectrumPlace from);

  // Back to words, from a product and from an entered array.
  void leave(Memory& words, const Affine& affine);
  void leaveEntered(Memory& words);

  Health health();

  // Free for other uses while the array holds nothing.
  Memory& array() { return *data_; }
  Memory& carries() { return *carries_; }

 private:
  void runRows(Kernel& kernel, SpectrumPlace spectrum, SpectrumPlace other);
  void runMiddle(Kernel* kernel);
  void leaveWith(Memory& words, const Affine& affine, const std::vector<std::byte>& steps);

  Device& device_;
  Plan plan_;
  Weights weights_;
  std::vector<std::byte> steps_, stepsWithoutRows_;
  u32 ticketCount_ = 0;

  std::unique_ptr<Kernel> carry_, enter_, leave_, settle_, forwardMiddle_, inverseMiddle_;
  std::unique_ptr<Kernel> square_, multiply_, multiplyByDifference_, transform_, untransform_, transformAndMultiply_;
  std::unique_ptr<Memory> data_, carries_, boxes_, receipts_, tickets_, trouble_, positions_;
  std::unique_ptr<Memory> columnLanes_, columnTwiddles_, middleTwiddles_, rowLanes_, rowCommon_, rowOwn_, irregular_;
};

}  // namespace nightjar
