#include "ibdwt/plan/shapes.h"

namespace nightjar {
namespace {

u32 mostLocalBytes(const Pass& pass, bool rows) { return groupLocalBytes(pass, rows, pass.paddedPoints()); }

bool fits(const Pass& pass, bool rows, const Capabilities& device) {
  // With more than 16 values the weights outgrow the 1024 bytes of kernel arguments that OpenCL promises.
  return pass.groupSize() <= device.maxGroupSize &&
         pass.registers * ceilDiv(wavesOf(pass.groupSize(), device), schedulers) <= laneRegisters &&
         mostLocalBytes(pass, rows) <= device.localBytes && (pass.values() <= 16 || device.nvidiaArchitecture != 0);
}

bool isBalanced(const Pass& pass) {
  const u32 fewest = std::min({pass.outerThreads(), pass.innerThreads(), pass.mid > 1 ? pass.midThreads() : ~0U});
  return pass.values() <= (isExact(pass.type) ? 16 : maxValues) && 4 * fewest >= 3 * pass.groupSize() &&
         4 * pass.points() >= 3 * pass.groupSize() * pass.values();
}

u32 residentByRegisters(const Pass& pass, const Capabilities& device) {
  // As if of 16 bytes, with room for the arguments of an integer kernel's calls.
  const u32 values = std::min(pass.values() * elemParts(pass.type) / 2 + (isExact(pass.type) ? 2 : 0), maxValues);
  const u32 registers = values <= 6 ? 64 : values <= 9 ? 80 : values <= 12 ? 96 : values <= 18 ? 128 : 168;
  const auto groupsWith = [&](u32 each) { return groupsWithRegisters(each, pass.groupSize(), device); };
  // For the largest groups a few spills cost less than a middle pass.
  return std::min(groupsWith(registers) == 0 && values <= 21 ? groupsWith(128) : groupsWith(registers), 32U);
}

std::optional<Shape> shapeOf(Pass pass, bool rows, const Capabilities& device) {
  const u32 byRegisters = residentByRegisters(pass, device);
  // On NVIDIA cards what local memory leaves is the L1 cache, which bounds the loads that can be under way.
  const u32 budget = device.nvidiaArchitecture != 0 ? device.localBytes / 4 * 3 : device.localBytes;
  pass.whole = byRegisters * mostLocalBytes(pass, rows) <= budget;
  if (byRegisters == 0 || !fits(pass, rows, device)) return std::nullopt;

  const u32 resident = std::min(byRegisters, device.localBytes / mostLocalBytes(pass, rows));
  if (device.nvidiaArchitecture != 0) pass.registers = registersForGroups(resident, pass.groupSize(), device);
  return Shape{pass, resident};
}

void addShapes(std::vector<Shape>& shapes, u32 sequences, bool rows, NumberType type, const Capabilities& device) {
  for (const u32 outer : radices) {
    for (const u32 inner : radices) {
      for (u32 mid = 1; mid <= maxValues; ++mid) {
        const Pass pass{.sequences = sequences, .outer = outer, .mid = mid, .inner = inner, .type = type};
        if ((mid > 1 && !isRadix(mid)) || (!rows && mid * inner % 2 != 0) || !isBalanced(pass) || !hasRoots(pass, rows))
          continue;
        if (const auto shape = shapeOf(pass, rows, device)) shapes.push_back(*shape);
      }
    }
  }
}

}  // namespace

u32 groupsWithRegisters(u32 registers, u32 groupSize, const Capabilities& device) {
  return schedulers * (laneRegisters / registers) / wavesOf(groupSize, device);
}

u32 registersForGroups(u32 groups, u32 groupSize, const Capabilities& device) {
  const auto perScheduler = static_cast<u32>(ceilDiv(u64{groups} * wavesOf(groupSize, device), schedulers));
  return std::min(laneRegisters / perScheduler / 8 * 8, 255U);
}

std::vector<Shape> columnShapes(const Capabilities& device, NumberType type) {
  std::vector<Shape> shapes;
  for (const u32 columns : {1U, 2U, 4U}) addShapes(shapes, columns, false, type, device);
  return shapes;
}

std::vector<Shape> rowShapes(const Capabilities& device, NumberType type) {
  std::vector<Shape> shapes;
  addShapes(shapes, 2, true, type, device);
  return shapes;
}

MailShape mailShape(const Plan& plan, const Capabilities& device) {
  const u32 tiles = plan.tiles();
  const u32 running = device.computeUnits * (device.gpu ? std::max(residentByRegisters(plan.columns, device), 1U) : 1);

  // Each chain costs one more group, and gains nothing where all groups start at once.
  const auto rounds = [&](u32 chains) { return ceilDiv(tiles + chains, running); };
  u32 chains = tiles < running ? 1 : std::max(running / 8, 1U);
  while (chains > 1 && (tiles % chains != 0 || (rounds(chains) > rounds(1) && rounds(1) < 4))) --chains;
  return {.chains = chains, .boxes = std::min(tiles, running + running / 8 + chains)};
}

u32 pairsAhead(const Plan& plan, const Capabilities& device) {
  const u64 roundBytes = u64{device.computeUnits} * plan.rows.points() * elemBytes(plan.type());
  const bool lone = residentByRegisters(plan.rows, device) == 1;
  return plan.middle == 1 && lone && 2 * roundBytes <= device.cacheBytes ? device.computeUnits : 0;
}

bool fits(const Plan& plan, const Capabilities& device) {
  return fits(plan.columns, false, device) && fits(plan.rows, true, device) &&
         plan.middleLocalBytes() <= device.localBytes;
}

}  // namespace nightjar
