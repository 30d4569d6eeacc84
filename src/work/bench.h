// Measurements for -bench. Each takes a second or two and writes no file.
#pragma once

#include <string>
#include <vector>

#include "work/context.h"

namespace nightjar {

struct Figure {
  std::string key;      // in JSON
  std::string heading;  // in the table
  double value = 0;
  int decimals = 0;
};

using Measure = std::vector<Figure> (*)(const Context& context, u32 exponent);

// Advances the job for about that long, or to its end. `wait` returns once the device has caught up.
double measureSecondsPerStep(Job& job, double seconds, const std::function<void()>& wait);

// Length, time an iteration with checks at their usual spacing, round-off and device memory.
std::vector<Figure> measurePrp(const Context& context, u32 exponent);

}  // namespace nightjar
