#include "status/effort.h"

#include <cmath>

#include "math/ecm/costs.h"
#include "tf/level.h"

namespace nightjar {

// Each level is worth twice the one below, so those up to b add up to level b + 1.
double gigahertzDaysOf(const Task& task) {
  return gigahertzDaysOfLevel(task.exponent, task.bitHigh + 1) - gigahertzDaysOfLevel(task.exponent, task.bitLow + 1);
}

double testSquaringsOf(const Task& task) { return task.isTest() ? task.exponent : task.squarings; }

// Stage 1 takes B1 / ln 2 squarings, and good bounds give stage 2 about as long. The usual B1 is near p / 150.
double pm1SquaringsOf(const Task& task) {
  if (!task.isPm1() && !task.needsPm1First()) return 0;
  const double stage1 = static_cast<double>(task.b1.value_or(task.exponent / 150)) / std::log(2);
  return task.b2 && task.b2 <= task.b1 ? stage1 : 2 * stage1;
}

double squaringCost(u32 exponent) { return exponent * std::log2(exponent); }

double effortOf(const Task& task) {
  if (task.kind == Task::Kind::factor) return gigahertzDaysOf(task);
  if (task.kind != Task::Kind::ecm) return (testSquaringsOf(task) + pm1SquaringsOf(task)) * squaringCost(task.exponent);
  const u64 b1 = task.b1.value_or(0);
  return static_cast<double>(task.curves * nominalProducts({b1, task.b2.value_or(100 * b1)})) *
         squaringCost(task.exponent);
}

}  // namespace nightjar
