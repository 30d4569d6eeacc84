// Stage 1 of P-1 (Pollard, 1974): x = 3^(2p * powerSmooth(B1)), from the start or from the x of a smaller B1.
#pragma once

#include "algo/checked_power.h"

namespace nightjar {

// For a CheckedPower.
Power stage1Power(u32 exponent, u64 b1);

// For a Stage1Extension.
Power extensionPower(u64 fromB1, u64 toB1);

// Raises `base` to the power's bits. The base is full size, so the bits cost a multiplication to each window.
class Stage1Extension : public CheckedPower {
 public:
  static constexpr u64 mostOddPowers = 128;

  // With as many of `spareSpectra` as the steps repay, and at least one.
  static Needs needs(u64 steps, u64 spareSpectra);

  Stage1Extension(Engine& engine, const Needs& needs, const mpz_class& base, Power power, const Snapshot* from);

  Check check(const Hurry& hurry) override;

 private:
  bool baseArrived_;  // the check cannot tell, since it would be as true of any other base
};

}  // namespace nightjar
