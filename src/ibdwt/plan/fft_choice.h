// What the user asked for with -fft.
#pragma once

#include "ibdwt/plan/plan.h"

namespace nightjar {

// At most one member is set.
struct FftChoice {
  u32 words = 0;   // "7.5M", "5000K", or the peers' width:middle:height
  u32 longer = 0;  // "+2": that many steps above the usual length
  std::optional<Plan> plan;
};

// Throws an Error with Status::usage.
FftChoice parseFft(const std::string& text);

}  // namespace nightjar
