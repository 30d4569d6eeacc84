// The sizes of what the carry reads and sends. cl/pass/carry.cl and mail.cl check them when they are compiled.
#pragma once

#include "ibdwt/plan/plan.h"

namespace nightjar {

struct CarryLayout {
  explicit CarryLayout(const Pass& columns)
      : weightBytes(nightjar::weightBytes(columns.type)),
        positionBytes((weightBytes + 4 + 15) / 16 * 16),
        stepWeightsBytes(columns.inner * 2 * columns.sequences * weightBytes),
        stepsBytes(stepWeightsBytes + columns.inner * (2 * columns.sequences + 1) * 8),
        letters(columns.inner + static_cast<u32>(ceilDiv(columns.inner, traitsOf(columns.type).carriesSharing))) {}

  u32 weightBytes;
  u32 positionBytes;     // a weight and its fraction
  u32 stepWeightsBytes;  // the first part of `Steps`
  u32 stepsBytes;        // a kernel argument
  u32 letters;           // 32-bit numbers that one thread sends
};

}  // namespace nightjar
