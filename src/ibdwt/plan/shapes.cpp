#include "ibdwt/plan/shapes.h"

namespace nightjar {
namespace {

u32 mostLocalBytes(const Pass& pass, bool rows) { return groupLocalBytes(pass, rows, pass.paddedPoints()); }

bool fits(const Pass& pass, bool rows, const DeviceProfile& device) {
  // With more than 16 values the weights outgrow the 1024 bytes of kernel arguments that OpenCL promises.
  return pass.groupSize() <= device.maxGroupSize &&
         pass.registers * wavesPerScheduler(1, pass.groupSize(), device) <= device.unit.laneRegisters &&
         mostLocalBytes(pass, rows) <= device.localBytes && (pass.values() <= 16 || device.longArguments);
}

bool isBalanced(const Pass& pass) {
  const u32 fewest = std::min({pass.outerThreads(), pass.innerThreads(), pass.mid > 1 ? pass.midThreads() : ~0U});
  return pass.values() <= (isExact(pass.type) ? 16 : maxValues) && 4 * fewest >= 3 * pass.groupSize() &&
         4 * pass.points() >= 3 * pass.groupSize() * pass.values();
}

u32 residentByRegisters(const Pass& pass, const DeviceProfile& device) {
  // As if of 16 bytes, with room for the arguments of an integer kernel's calls.
  const u32 values = std::min(pass.values() * elemParts(pass.type) / 2 + (isExact(pass.type) ? 2 : 0), maxValues);
  const u32 registers = values <= 6 ? 64 : values <= 9 ? 80 : values <= 12 ? 96 : values <= 18 ? 128 : 168;
  const auto groupsWith = [&](u32 each) { return groupsWithRegisters(each, pass.groupSize(), device); };
  // For the largest groups a few spills cost less than a middle pass.
  return groupsWith(registers) == 0 && values <= 21 ? groupsWith(128) : groupsWith(registers);
}

std::optional<Shape> shapeOf(Pass pass, bool rows, const DeviceProfile& device) {
  const u32 byRegisters = residentByRegisters(pass, device);
  const u32 budget = device.unit.localMemoryIsCache ? device.unit.localBytes / 4 * 3 : device.unit.localBytes;
  pass.whole = byRegisters * mostLocalBytes(pass, rows) <= budget && mostLocalBytes(pass, rows) <= device.localBytes;
  if (byRegisters == 0 || !fits(pass, rows, device)) return std::nullopt;

  const u32 resident = std::min(byRegisters, groupsWithLocalBytes(mostLocalBytes(pass, rows), device));
  if (device.capsRegisters) pass.registers = registersForGroups(resident, pass.groupSize(), device);
  return Shape{pass, resident};
}

void addShapes(std::vector<Shape>& shapes, u32 sequences, bool rows, NumberType type, const DeviceProfile& device) {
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

std::vector<Shape> columnShapes(const DeviceProfile& device, NumberType type) {
  std::vector<Shape> shapes;
  for (const u32 columns : {1U, 2U, 4U}) addShapes(shapes, columns, false, type, device);
  return shapes;
}

std::vector<Shape> rowShapes(const DeviceProfile& device, NumberType type) {
  std::vector<Shape> shapes;
  addShapes(shapes, 2, true, type, device);
  return shapes;
}

MailShape mailShape(const Plan& plan, const DeviceProfile& device) {
  const u32 tiles = plan.tiles();
  const u32 running = device.units * (device.gpu ? std::max(residentByRegisters(plan.columns, device), 1U) : 1);

  // Each chain costs one more group, and gains nothing where all groups start at once.
  const auto rounds = [&](u32 chains) { return ceilDiv(tiles + chains, running); };
  u32 chains = tiles < running ? 1 : std::max(running / 8, 1U);
  while (chains > 1 && (tiles % chains != 0 || (rounds(chains) > rounds(1) && rounds(1) < 4))) --chains;
  return {.chains = chains, .boxes = std::min(tiles, running + running / 8 + chains)};
}

u32 pairsAhead(const Plan& plan, const DeviceProfile& device) {
  const u64 roundBytes = u64{device.units} * plan.rows.points() * elemBytes(plan.type());
  const bool lone = residentByRegisters(plan.rows, device) == 1;
  return plan.middle == 1 && lone && 2 * roundBytes <= device.cacheBytes ? device.units : 0;
}

bool fits(const Plan& plan, const DeviceProfile& device) {
  return fits(plan.columns, false, device) && fits(plan.rows, true, device) &&
         plan.middleLocalBytes() <= device.localBytes;
}

}  // namespace nightjar
