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

// Length, time an iteration with checks at their usual spacing, round-off and device memory.
std::vector<Figure> measurePrp(const Context& context, u32 exponent);

// The time of a bit of stage 1, with the upkeep of its check, and of a product of the paired stage 2.
std::vector<Figure> measurePm1(const Context& context, u32 exponent);

// The time of a curve's stages at B1 = 50,000 and B2 = 100 B1, in a full batch, scaled from the start of each.
std::vector<Figure> measureEcm(const Context& context, u32 exponent);

// The speed of trial factoring at the level where GIMPS usually ends.
std::vector<Figure> measureTf(const Context& context, u32 exponent);

}  // namespace nightjar
