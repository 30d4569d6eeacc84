#include "ibdwt/chip/chip_planner.h"

#include <cmath>

#include "ibdwt/plan/capacity.h"
#include "ibdwt/plan/carry_layout.h"
#include "ibdwt/plan/cost.h"

namespace nightjar {
namespace {

constexpr u32 mostResidues = 32;    // in a group
constexpr u32 spareRegisters = 56;  // that a thread needs beside its values
constexpr u32 mostValuesOnCpu = 8;  // where more only take longer to compile

constexpr double spectraMoved = 2.8;     // by an average product of a ladder
constexpr double secondsPerWork = 8e-9;  // of one thread, when no other group fills its waits

// In units of one level of radix 2, as in plan/cost.cpp.
double workOfThread(const Pass& pass, u32 depth, u32 values) {
  const u32 radix = pass.radixAt(depth);
  const u32 odd = radix % 7 == 0 || radix % 9 == 0 ? 2 : radix % 5 == 0 ? 1 : 0;
  return values * (std::log2(radix) + 2 + odd + (depth == 0 || depth + 1 == pass.stages() ? 3 : 0));
}

// Seconds of a compute unit for one thread's unit of work, by what a plain column pass of that type costs.
double priceOfWork(NumberType type, const DeviceProfile& device) {
  const Pass pass{.sequences = 1, .outer = 8, .mid = 8, .secondMid = 8, .inner = 8, .type = type};
  double work = 0;
  for (u32 depth = 0; depth < pass.stages(); ++depth) work += workOfThread(pass, depth, 8) * pass.threadsAt(depth);
  return 1e-6 * groupCost(pass, device).issue / work;
}

double modelSeconds(const ChipPlan& plan, u32 resident, const DeviceProfile& device) {
  double chain = 0;
  double work = 0;
  for (u32 depth = 0; depth < plan.column.stages(); ++depth) {
    const double own = workOfThread(plan.column, depth, plan.valuesAt(depth));
    chain += own;
    work += own * wavesOf(plan.threadsAt(depth), device) * device.unit.waveSize;
  }
  const double arithmetic = work * priceOfWork(plan.type(), device);
  const double memory =
      spectraMoved * elemBytes(plan.type()) * plan.spectrumPoints() * device.units / device.rates.memoryBytes;
  return resident * std::hypot(arithmetic, memory) + chain * secondsPerWork;
}

// Every way to make up a length between the two.
std::vector<Pass> columnsBetween(u32 fewestPoints, u32 mostPoints, NumberType type) {
  std::vector<u32> mids{1};
  mids.insert(mids.end(), radices.begin(), radices.end());
  std::vector<Pass> all;
  for (const u32 outer : radices) {
    for (const u32 inner : radices) {
      for (const u32 mid : mids) {
        for (const u32 secondMid : mids) {
          const Pass column{
              .sequences = 1, .outer = outer, .mid = mid, .secondMid = secondMid, .inner = inner, .type = type};
          if (column.length() > mostPoints || secondMid > mid) break;
          if (column.length() >= fewestPoints) all.push_back(column);
        }
      }
    }
  }
  return all;
}

}  // namespace

std::optional<ChipChoice> fitToDevice(ChipPlan plan, const DeviceProfile& device) {
  const u32 groupSize = plan.groupSize();
  if (!isValid(plan) || groupSize > device.maxGroupSize || (!device.gpu && plan.values() > mostValuesOnCpu) ||
      CarryLayout(plan.column).stepsBytes > mostStepsBytes(device))
    return std::nullopt;
  const u32 registers = 2 * plan.column.slices() * plan.values() + spareRegisters;
  const u32 resident = std::min(groupsWithRegisters(registers, groupSize, device),
                                groupsWithLocalBytes(plan.localMemory(paddedPoints(plan.column)).bytes, device));
  if (resident == 0) return std::nullopt;
  if (!device.gpu) return ChipChoice{plan, 1, modelSeconds(plan, 1, device)};
  if (device.capsRegisters) plan.column.registers = registersForGroups(resident, groupSize, device);
  return ChipChoice{plan, resident, modelSeconds(plan, resident, device)};
}

std::optional<ChipChoice> bestChipPlan(Demand demand, NumberType type, const DeviceProfile& device) {
  demand.headroomBits = sumHeadroomBits;
  const u32 mostPoints = device.localBytes / elemBytes(type);
  const auto mayHold = [&](u32 words) {
    return words >= demand.minWords && words * (idealBitsPerWord(words, type) - sumHeadroomBits) >= demand.exponent;
  };
  u32 fewestPoints = 1;
  while (fewestPoints <= mostPoints && !mayHold(2 * fewestPoints)) ++fewestPoints;

  std::vector<ChipChoice> choices;
  for (const Pass& column : columnsBetween(fewestPoints, std::min(2 * fewestPoints, mostPoints), type)) {
    for (u32 residues = 1; residues <= mostResidues; residues *= 2) {
      if (const auto choice = fitToDevice({column, residues}, device)) choices.push_back(*choice);
    }
  }
  std::ranges::stable_sort(choices, {}, &ChipChoice::secondsOfUnit);
  const auto best =
      std::ranges::find_if(choices, [&](const ChipChoice& each) { return demand.isMetBy(each.plan.asMatrix()); });
  return best != choices.end() ? std::optional(*best) : std::nullopt;
}

}  // namespace nightjar
