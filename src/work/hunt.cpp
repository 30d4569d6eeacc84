#include "work/hunt.h"

#include <algorithm>

#include "algo/prp.h"
#include "math/pm1/bounds.h"
#include "tf/level.h"
#include "work/tf_work.h"

namespace nightjar {
namespace {

Task testAfterTf(u32 exponent, u32 bits) { return {.exponent = exponent, .tfBits = bits, .testsSaved = 1}; }

Task withDepthThatPays(const Context& context, Task task) {
  const u32 exponent = task.exponent;
  const double tfSpeed = measureTfSpeed(context, exponent, static_cast<u32>(usualTfBits(exponent)), 0.3);
  const Estimate test = context.engines.estimate(exponent, Prp::needs(exponent), {});
  task.bitHigh = tfDepthThatPays(exponent, tfSpeed, test.secondsPerSquaring);
  context.log("{} trial factoring pays up to 2^{} on this device", exponent, task.bitHigh);
  return task.bitLow < task.bitHigh ? task : testAfterTf(exponent, task.bitLow);
}

}  // namespace

Task firstTaskOfHunt(const Task& test) {
  const auto bitsDone = static_cast<u32>(test.tfBits.value_or(0));
  const u32 most = mostFactorBits(test.exponent);
  if (test.exponent < minFactorExponent || bitsDone >= most) return testAfterTf(test.exponent, bitsDone);
  return {.kind = Task::Kind::factor, .exponent = test.exponent, .bitLow = bitsDone, .bitHigh = most};
}

bool depthIsOpen(const Task& task) { return task.bitHigh == mostFactorBits(task.exponent); }

Outcome runTfOfHunt(const Context& context, const Task& task) {
  if (depthIsOpen(task)) return {.rest = withDepthThatPays(context, task)};
  Outcome outcome = runTf(context, task);
  const auto foundNothing = [](const Result& result) { return std::get<TfResult>(result.details).factors.empty(); };
  if (std::ranges::all_of(outcome.results, foundNothing)) outcome.rest = testAfterTf(task.exponent, task.bitHigh);
  return outcome;
}

// Level b holds a factor one time in b. Those that P-1 would find anyway, at typical bounds, save next to nothing.
u32 tfDepthThatPays(u32 exponent, double tfSpeed, double secondsPerSquaring) {
  const u64 b1 = std::max(exponent / 150, 100U);
  const auto pm1Chance = [&](u32 bits) { return factorChance(exponent, bits, {b1, 100 * b1}); };
  const auto pays = [&](u32 bits) {
    const double chance = 1.0 / bits - (pm1Chance(bits - 1) - pm1Chance(bits));
    return Level(exponent, bits).gigahertzDays() / tfSpeed * 86400 < chance * exponent * secondsPerSquaring;
  };
  u32 depth = mostFactorBits(exponent) - 1;
  while (depth > 1 && !pays(depth)) --depth;
  return depth;
}

}  // namespace nightjar
