#include "work/pm1_plan.h"

#include <limits>

#include "run/progress_log.h"

namespace nightjar {
namespace {

// Where the driver rather than the limit has refused, a higher limit is no cure.
std::string whyStage2CannotRun(const Context& context, u32 exponent, Stage2Planner& planner) {
  const Estimate least = planner.smallest();
  if (least.bytes <= least.availableBytes) {
    return fmt::format("stage 2 of M{} needs {} MiB of device memory, which the driver refuses", exponent,
                       ceilDiv(least.bytes, mebibyte));
  }
  const u64 limit = context.options.maxAllocBytes;
  return fmt::format("stage 2 of M{} does not fit in {} MiB of device memory; it needs -maxAlloc {}", exponent,
                     std::max(limit, least.availableBytes) / mebibyte,
                     ceilDiv(least.bytes + limit - std::min(limit, least.availableBytes), mebibyte));
}

// The optimum is so flat that work in hand beats a B1 somewhat nearer to it.
u64 b1OfEarlierWork(const Pm1Files& files, u64 ideal) {
  for (const u64 b1 : files.unfinishedB1s()) {
    if (3 * b1 >= ideal && b1 <= 3 * ideal) return b1;
  }
  const std::optional<Pm1Kept> kept = files.kept(maxB1);
  return kept && 3 * kept->b1 >= 2 * ideal ? kept->b1 : ideal;
}

}  // namespace

Stage2Wishes stage2Wishes(const Options& options) {
  return {.paired = options.stage2 != Options::Stage2::poly,
          .poly = options.stage2 != Options::Stage2::paired,
          .d = options.stage2D};
}

Stage2Planner stage2Planner(const Context& context, u32 exponent, const Caution& caution) {
  return {context.engines, exponent, stage2Wishes(context.options), caution};
}

Bounds settleBounds(const Context& context, const Task& task, const Pm1Files& files, Stage2Planner& planner) {
  const Options& options = context.options;
  BoundsWanted wanted{.exponent = task.exponent,
                      .tfBits = task.tfBits.value_or(0) > 0 ? task.tfBits.value_or(0) : usualTfBits(task.exponent),
                      .testsSaved = task.testsSaved.value_or(0) > 0 ? task.testsSaved.value_or(0) : 1,
                      .b1 = task.b1 ? task.b1 : options.b1,
                      .b2 = task.b2 ? task.b2 : options.b2,
                      .ratio = options.b2Ratio};
  const auto stage2Cost = [&](Bounds bounds) {
    const std::optional<Stage2Plan> plan = planner.best({.done = bounds.b1}, bounds.b2);
    return plan ? plan->cost : std::numeric_limits<double>::infinity();
  };
  // A result for stage 1 alone would end the assignment with a stage 2 in hand, and any factor in its product.
  if (!wanted.b2 && !wanted.ratio && !files.hasStage2Checkpoints() && !planner.best({.done = 2}, 3)) {
    context.log("{}, so only stage 1 runs", whyStage2CannotRun(context, task.exponent, planner));
    wanted.b2 = 0;
  }
  if (!wanted.b1) wanted.b1 = b1OfEarlierWork(files, chooseBounds(wanted, stage2Cost).b1);
  Bounds bounds = chooseBounds(wanted, stage2Cost);
  bounds.b2 = std::min(bounds.b2, maxB2);

  context.log("{} has a {:.2f}% chance of a factor by P-1 ({:.2f}% in stage 1), if it has none below 2^{}",
              task.exponent, 100 * factorChance(task.exponent, wanted.tfBits, bounds),
              100 * factorChance(task.exponent, wanted.tfBits, {bounds.b1, bounds.b1}), wanted.tfBits);
  return bounds;
}

Stage2Plan requirePlan(const Context& context, u32 exponent, Stage2Planner& planner, const Coverage& coverage, u64 b2) {
  if (const std::optional<Stage2Plan> plan = planner.best(coverage, b2)) return *plan;
  throw Error(Status::memory, "{}", whyStage2CannotRun(context, exponent, planner));
}

void logPlan(Log& log, u32 exponent, const Stage2Plan& plan, const Coverage& coverage, u64 b2,
             double secondsPerSquaring) {
  std::string text;
  if (const auto* poly = std::get_if<PolyShape>(&plan.shape)) {
    text = fmt::format("poly, D={}, {} buffers, {} blocks, {} at a time", poly->d,
                       plan.needs.spectra - Stage2::sharedSpectra, countBlocks(coverage, b2, poly->d), poly->batch);
  } else {
    const auto& paired = std::get<PairedShape>(plan.shape);
    const ProductCount count = countProducts(coverage, b2, paired);
    text = fmt::format("paired, D={}, {} buffers, {} round{}, {}{} products", paired.d, paired.buffers, paired.rounds(),
                       paired.rounds() == 1 ? "" : "s", count.exact ? "" : "about ", count.products);
  }
  log("{} P2 plan: {}; expected time {}, as for {:.0f} squarings", exponent, text,
      formatDuration(plan.cost * secondsPerSquaring), plan.cost);
}

}  // namespace nightjar
