#include "algo/ecm/plan.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "algo/ecm/stage1.h"

namespace nightjar {
namespace {

constexpr u64 lanesThatHideTheDuplicate = 64;
constexpr double secondsThatHideSetUp = 10;  // of a batch, which makes two engines
constexpr u64 lanesThatTheHostKeepsUpWith = 1 << 15;
constexpr u64 checkpointBits = u64{1} << 31;

// Where memory is short, more registers shorten stage 2, and more lanes fill the device and hide the duplicate.
u64 lanesBesideStage2(Bounds bounds, u64 most, u64 filling, const std::function<u64(u32 registers)>& fitting) {
  u64 best = 0;
  double leastCost = INFINITY;
  for (const u32 registers : {EcmShape::mostRegisters, 256U, 128U, 64U, 48U, 32U, 26U, EcmShape::fewestRegisters}) {
    const u64 lanes = std::min(most, fitting(registers));
    if (lanes < 2) continue;
    const double products =
        static_cast<double>(nominalStage1Products(bounds.b1)) + cheapestEcmShape(bounds, registers).products;
    const double cost = products * static_cast<double>(std::max(lanes, filling)) / static_cast<double>(lanes - 1);
    if (cost < leastCost) std::tie(best, leastCost) = std::pair(lanes, cost);
    if (lanes == most) break;
  }
  return best;
}

}  // namespace

EcmPlan planEcm(EngineSource& engines, const EcmOrder& order, const Caution& caution, u32 laneLimit) {
  const auto fitting = [&](u32 registers) {
    return engines.estimateBatch(order.exponent, {.registers = registers}, caution).mostLanes;
  };
  const BatchEstimate stage1 = engines.estimateBatch(order.exponent, {.registers = EcmStage1::registers}, caution);
  const u64 storable = std::max<u64>(checkpointBits / 3 / order.exponent, 2);
  u64 room = std::min({stage1.mostLanes, storable, lanesThatTheHostKeepsUpWith, order.curves + 1, u64{laneLimit}});
  if (order.bounds.b2 > order.bounds.b1) room = lanesBesideStage2(order.bounds, room, stage1.fillingLanes, fitting);
  if (room < 2) {
    throw Error(Status::memory, "one curve of ECM on M{} and its duplicate do not fit the device; see -maxAlloc",
                order.exponent);
  }

  const double curveSeconds = static_cast<double>(nominalProducts(order.bounds)) * stage1.secondsPerProduct;
  const u64 wanted = std::max(lanesThatHideTheDuplicate, static_cast<u64>(secondsThatHideSetUp / curveSeconds));
  const u64 filling = stage1.fillingLanes;
  const u64 lanes = room < filling ? room : std::min(ceilDiv(wanted, filling), room / filling) * filling;
  const u64 mostLanes = std::min(room, lanes + lanes / 2 + 1);

  u32 registers = EcmShape::mostRegisters;
  while (registers > EcmShape::fewestRegisters && fitting(registers) < mostLanes) registers -= 1 + registers / 16;
  return {.lanes = static_cast<u32>(lanes),
          .mostLanes = static_cast<u32>(mostLanes),
          .shape = cheapestEcmShape(order.bounds, std::max(registers, EcmShape::fewestRegisters)),
          .words = stage1.words,
          .secondsPerProduct = stage1.secondsPerProduct};
}

}  // namespace nightjar
