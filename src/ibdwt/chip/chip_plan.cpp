#include "ibdwt/chip/chip_plan.h"

#include <fmt/core.h>

namespace nightjar {

u32 ChipPlan::groupSize() const {
  u32 most = 0;
  for (u32 depth = 0; depth < column.stages(); ++depth) most = std::max(most, threadsAt(depth));
  return most;
}

ChipTwiddles ChipPlan::twiddles() const {
  ChipTwiddles table;
  table.directPowers = column.outer;
  for (u32 depth = 0, deeper = points(); depth + 1 < column.stages(); ++depth) {
    deeper /= column.radixAt(depth);
    table.starts.at(depth) = table.halfUs;
    table.steps.at(depth) = depth == 0 ? pairs() : deeper;
    table.halfUs += (column.radixAt(depth) - 1) * table.steps.at(depth);
  }
  table.turnPoints = column.outer % 2 == 0 ? column.outer / 2 : column.outer;
  table.setSize = table.halfUs + table.turnPoints * pairs();
  table.sets = conjugationInverts(type(), points()) ? 1 : 2;
  table.count = table.sets * table.setSize + table.sets - 1;
  return table;
}

LocalMemory ChipPlan::localMemory(u32 exchangePoints) const {
  const u32 exchangeSlices = column.slices() * residues * exchangePoints;
  return {exchangeSlices, sliceBytes * exchangeSlices + elemBytes(type()) * twiddles().count};
}

// All parts must agree on a butterfly's mirror, so a Mersenne field has its odd factor in the outer stage.
bool isValid(const ChipPlan& plan) {
  const Pass& column = plan.column;
  return plan.points() % 2 == 0 && plan.values() <= maxValues && plan.residues * paddedPoints(column) < 1 << 16 &&
         hasRoots(plan.type(), plan.points()) && conjugationInverts(plan.type(), plan.heads());
}

std::string toText(const ChipPlan& plan) {
  std::string text = fmt::format("{}g{}x{}", traitsOf(plan.type()).prefix, plan.residues, plan.column.outer);
  for (u32 depth = 1; depth < plan.column.stages(); ++depth) text += fmt::format(".{}", plan.column.radixAt(depth));
  return text + fmt::format("r{}", plan.column.registers);
}

}  // namespace nightjar
