#include "ibdwt/chip/chip_planner.h"

#include <cmath>
#include <tuple>

#include "ibdwt/plan/capacity.h"
#include "ibdwt/plan/carry_layout.h"
#include "ibdwt/plan/cost.h"

namespace nightjar {
namespace {

constexpr u32 mostResidues = 32;    // in a group
constexpr u32 spareRegisters = 56;  // that a thread needs beside its values
constexpr u32 mostValuesOnGpu = 20;
constexpr u32 mostValuesOnCpu = 8;  // where more only take longer to compile

constexpr double spectraMoved = 16.0 / 6;  // by an average product of a point addition

// Fitted to 44 times on an H100, from 24 to 6,912 points.
constexpr double overFp64Columns = 1.32;
constexpr double overIntegerColumns = 1.6;
constexpr double referencePrice = 58e-12;  // of priceOfWork, there in FP64
constexpr double chainPerWork = 14.6e-9;   // seconds of one thread, which only other groups can fill
constexpr double withLoneGroup = 1.05;     // that has a compute unit to itself

// In units of one level of radix 2, as in plan/cost.cpp.
double workOfThread(const Pass& pass, u32 depth, u32 values) {
  const u32 radix = pass.radixAt(depth);
  const u32 odd = radix % 7 == 0 || radix % 9 == 0 ? 2 : radix % 5 == 0 ? 1 : 0;
  return values * (std::log2(radix) + 2 + odd + (depth == 0 || depth + 1 == pass.stages() ? 3 : 0));
}

// Seconds of a compute unit for one thread's unit of work, by what a plain column pass of that type costs.
double priceOfWork(NumberType type, const DeviceProfile& device) {
  const Pass pass{.sequences = 1, .outer = 4, .mid = 4, .secondMid = 8, .inner = 4, .type = type};
  double work = 0;
  for (u32 depth = 0; depth < pass.stages(); ++depth) work += workOfThread(pass, depth, pass.points());
  return 1e-6 * groupCost(pass, device).issue / work * (usesFp64(type) ? overFp64Columns : overIntegerColumns);
}

class Model {
 public:
  Model(NumberType type, const DeviceProfile& device)
      : type_(type), device_(device), price_(priceOfWork(type, device)) {}

  // All that fit the device, with lengths between the two.
  std::vector<ChipChoice> choices(u32 fewestPoints, u32 mostPoints) const {
    std::vector<u32> mids{1};
    mids.insert(mids.end(), radices.begin(), radices.end());
    std::vector<ChipChoice> all;
    Pass column{.sequences = 1, .type = type_};
    for (const u32 outer : radices) {
      for (const u32 inner : radices) {
        for (const u32 mid : mids) {
          for (const u32 secondMid : mids) {
            std::tie(column.outer, column.mid, column.secondMid, column.inner) = std::tie(outer, mid, secondMid, inner);
            if (column.length() > mostPoints || secondMid > mid) break;
            if (column.length() >= fewestPoints) addFitting(all, column);
          }
        }
      }
    }
    return all;
  }

 private:
  // A CPU has no waves to fill, and runs one group at a time.
  void addFitting(std::vector<ChipChoice>& all, const Pass& column) const {
    for (u32 residues = 1; residues <= (device_.gpu ? mostResidues : 1); residues *= 2) {
      ChipPlan plan{column, residues};
      const u32 groupSize = plan.groupSize();
      if (!isValid(plan) || groupSize > device_.maxGroupSize ||
          plan.values() > (device_.gpu ? mostValuesOnGpu : mostValuesOnCpu) ||
          CarryLayout(column).stepsBytes > mostStepsBytes(device_))
        return;
      const u32 resident =
          std::min({groupsWithRegisters(2 * column.slices() * plan.values() + spareRegisters, groupSize, device_),
                    groupsWithLocalBytes(plan.localMemory(paddedPoints(column)).bytes, device_),
                    device_.gpu ? device_.unit.groups : 1});
      if (resident == 0) return;
      if (device_.capsRegisters) plan.column.registers = registersForGroups(resident, groupSize, device_);
      all.push_back({plan, resident, seconds(plan, resident)});
    }
  }

  // The cache spares the memory as much of a product's traffic as it can hold.
  double seconds(const ChipPlan& plan, u32 resident) const {
    const u32 wave = device_.gpu ? device_.unit.waveSize : 1;
    double chain = 0;
    double work = 0;
    for (u32 depth = 0; depth < plan.column.stages(); ++depth) {
      const double own = workOfThread(plan.column, depth, plan.valuesAt(depth));
      chain += own;
      work += own * static_cast<double>(ceilDiv(plan.threadsAt(depth), wave) * wave);
    }
    const double arithmetic = resident * work * price_ + chain * chainPerWork * std::sqrt(price_ / referencePrice);
    const Rates& rates = device_.rates;
    const double bytes = spectraMoved * elemBytes(type_) * plan.spectrumPoints() * resident * device_.units;
    const double cached = std::min(bytes, rates.usableCacheBytes);
    const double memory = cached / rates.cacheBytes + (bytes - cached) / rates.memoryBytes;
    return std::hypot(arithmetic, memory) * (resident == 1 ? withLoneGroup : 1);
  }

  NumberType type_;
  const DeviceProfile& device_;
  double price_;
};

}  // namespace

std::optional<ChipChoice> bestChipPlan(Demand demand, NumberType type, const DeviceProfile& device) {
  demand.headroomBits = sumHeadroomBits;
  const u32 mostPoints = device.localBytes / elemBytes(type);
  const auto mayHold = [&](u32 words) {
    return words >= demand.minWords && words * (idealBitsPerWord(words, type) - sumHeadroomBits) >= demand.exponent;
  };
  u32 fewestPoints = 1;
  while (fewestPoints <= mostPoints && !mayHold(2 * fewestPoints)) ++fewestPoints;

  std::vector<ChipChoice> choices = Model(type, device).choices(fewestPoints, std::min(2 * fewestPoints, mostPoints));
  std::ranges::stable_sort(choices, {}, &ChipChoice::secondsOfUnit);
  const auto best =
      std::ranges::find_if(choices, [&](const ChipChoice& each) { return demand.isMetBy(each.plan.asMatrix()); });
  return best != choices.end() ? std::optional(*best) : std::nullopt;
}

}  // namespace nightjar
