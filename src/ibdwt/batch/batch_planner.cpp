#include "ibdwt/batch/batch_planner.h"

#include "ibdwt/gpu/prelude.h"
#include "ibdwt/plan/carry_layout.h"

namespace nightjar {
namespace {

// A batch's arguments take some of the room of the steps, or the steps take local memory.
bool suits(const Pass& columns, Serving serving, const DeviceProfile& device) {
  const u32 stepsBytes = CarryLayout(columns).stepsBytes;
  if (serving == Serving::tests)
    return mostLocalBytes(columns) + stepsBytes + elemBytes(columns.type) <= device.localBytes;
  return stepsBytes + Batch::bytesFor(serving) <= mostStepsBytes(device);
}

}  // namespace

std::optional<RankedPlan> planBatch(const Planner& planner, const Demand& demand, Serving serving) {
  const DeviceProfile& device = planner.device();
  const u32 shortest = planner.shortestFor(demand);
  const u32 mostValues = serving == Serving::lanes ? 16 : maxValues;  // a product of sums holds twice as many
  std::vector<RankedPlan> plans;
  for (const CostedShape& columns : planner.columns()) {
    if (!suits(columns.pass, serving, device)) continue;
    for (const CostedShape& rows : planner.rows()) {
      const Plan plan{columns.pass, 1, rows.pass};
      const double words = 2.0 * columns.pass.length() * rows.pass.length();
      if (words >= shortest && rows.pass.values() <= mostValues && words <= 1.5 * shortest && passesMatch(plan))
        plans.push_back({plan, batchSeconds(columns, rows, serving == Serving::lanes, device)});
    }
  }
  std::ranges::stable_sort(plans, {}, &RankedPlan::seconds);
  const auto best = std::ranges::find_if(plans, [&](const RankedPlan& ranked) { return demand.isMetBy(ranked.plan); });
  if (best == plans.end()) return std::nullopt;
  Plan plan = planner.complete(*best).plan;
  plan.keep = 16;
  return RankedPlan{plan, best->seconds};
}

std::vector<RankedPlan> planBatches(const std::vector<Planner>& planners, const Demand& demand, Serving serving) {
  std::vector<RankedPlan> plans;
  for (const Planner& planner : planners) {
    if (const auto best = planBatch(planner, demand, serving)) plans.push_back(*best);
  }
  std::ranges::stable_sort(plans, {}, &RankedPlan::seconds);
  return plans;
}

}  // namespace nightjar
