#include "ibdwt/plan/shapes.h"

#include "ibdwt/plan/carry_layout.h"
#include "ibdwt/plan/local_memory.h"

namespace nightjar {
namespace {

bool fits(const Pass& pass, const DeviceProfile& device) {
  return pass.groupSize() <= device.maxGroupSize &&
         pass.registers * wavesPerScheduler(1, pass.groupSize(), device) <= device.unit.laneRegisters &&
         mostLocalBytes(pass) <= device.localBytes &&
         (pass.rows || CarryLayout(pass).stepsBytes <= mostStepsBytes(device));
}

// Idle threads hold registers for nothing, which matters less where an element is one slice.
bool isBalanced(const Pass& pass) {
  u32 fewest = pass.groupSize();
  for (u32 depth = 0; depth < pass.stages(); ++depth) fewest = std::min(fewest, pass.threadsAt(depth));
  const u32 twelfths = pass.slices() == 1 ? 8 : 9;
  return 12 * fewest >= twelfths * pass.groupSize() &&
         12 * pass.points() >= twelfths * pass.groupSize() * pass.values();
}

// A fourth stage is for threads that cannot hold the radices that three would need.
bool isWorthTrying(const Pass& pass) {
  if (usesFp64(pass.type)) return pass.stages() < maxStages;
  if (pass.stages() == maxStages) return pass.values() <= 8 && pass.mid >= pass.secondMid;
  constexpr std::array<u32, 4> mostValues{maxValues, 16, 12, 8};  // by slices
  return pass.values() <= mostValues.at(pass.slices() - 1);
}

u32 residentByRegisters(const Pass& pass, const DeviceProfile& device) {
  const auto groupsWith = [&](u32 each) {
    return groupsWithRegisters(each + device.unit.extraRegisters, pass.groupSize(), device);
  };
  const u32 values = pass.values();
  if (!usesFp64(pass.type)) {
    const u32 held = 2 * pass.slices() * values;
    // Intel's compiler spills the columns of four parts even with its largest register file.
    if (device.vendor == Vendor::intel && device.gpu && pass.slices() == 4 && pass.values() > 4) return 0;
    // These spill a few bytes with less. That pays on the reference card, and is avoided where it is not known to.
    const bool tight = pass.rows ? held >= 32 && held < 64 : held >= 64 && pass.slices() == 4;
    if (tight && device.nvidiaArchitecture != 0 && device.nvidiaArchitecture != referenceArchitecture)
      return groupsWith(held + 72);
    // Beside its values a thread holds twiddles or a carry. The longest rows make do with less, to keep a second group.
    return groupsWith(pass.rows && (held > 32 || pass.slices() > 1) ? held + 32 : held + 48);
  }
  const u32 registers = values <= 6 ? 64 : values <= 9 ? 80 : values <= 12 ? 96 : values <= 18 ? 128 : 168;
  // For the largest groups a few spills cost less than a middle pass.
  return groupsWith(registers) == 0 && values <= 21 ? groupsWith(128) : groupsWith(registers);
}

std::optional<Shape> shapeOf(Pass pass, const DeviceProfile& device) {
  const u32 byRegisters = residentByRegisters(pass, device);
  const u32 budget = device.unit.localMemoryIsCache ? device.unit.localBytes / 4 * 3 : device.unit.localBytes;
  pass.whole =
      pass.slices() == 1 || (byRegisters * mostLocalBytes(pass) <= budget && mostLocalBytes(pass) <= device.localBytes);
  if (byRegisters == 0 || !fits(pass, device)) return std::nullopt;

  const u32 resident = std::min(byRegisters, groupsWithLocalBytes(mostLocalBytes(pass), device));
  if (device.capsRegisters) pass.registers = registersForGroups(resident, pass.groupSize(), device);
  return Shape{pass, resident};
}

void addShapes(std::vector<Shape>& shapes, u32 sequences, bool rows, NumberType type, const DeviceProfile& device) {
  std::vector<u32> mids{1};
  mids.insert(mids.end(), radices.begin(), radices.end());
  Pass pass{.rows = rows, .sequences = sequences, .type = type};
  for (const u32 outer : radices) {
    for (const u32 inner : radices) {
      for (const u32 mid : mids) {
        for (const u32 secondMid : mids) {
          std::tie(pass.outer, pass.mid, pass.secondMid, pass.inner) = std::tie(outer, mid, secondMid, inner);
          if (!isWorthTrying(pass) || (mid == 1 && secondMid > 1)) break;
          if (!isBalanced(pass) || !isValid(pass)) continue;
          if (const auto shape = shapeOf(pass, device)) shapes.push_back(*shape);
        }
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

  // Each chain costs one more group, and gains nothing where all groups start at once. Those that fill up the busiest
  // unit's share cost little, and so do a few more in a long launch.
  const auto spare = static_cast<u32>(ceilDiv(tiles + 1, device.units) * device.units - tiles);
  const u32 affordable = std::max(spare, tiles >= 3 * running ? running / 8 : 0);
  const u32 chains = tiles < running ? 1 : std::clamp(running / 4, 1U, affordable);
  return {.chains = chains, .boxes = std::min(tiles, running + running / 8 + chains)};
}

u32 prefetchPairs(const Plan& plan, Field field, const DeviceProfile& device) {
  const u64 roundBytes = u64{device.units} * plan.rows.points() * traitsOf(field).bytes();
  const bool lone = residentByRegisters(plan.rows, device) == 1;
  return plan.middle == 1 && lone && 2 * roundBytes <= device.cacheBytes ? device.units : 0;
}

bool fits(const Plan& plan, const DeviceProfile& device) {
  return fits(plan.columns, device) && fits(plan.rows, device) &&
         plan.middleLocalBytes(fieldsOf(plan.type()).front()) <= device.localBytes;
}

}  // namespace nightjar
