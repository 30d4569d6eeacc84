#include "algo/ecm/plan.h"

#include <algorithm>

#include "algo/ecm/stage1.h"

namespace nightjar {
namespace {

constexpr u64 lanesThatHideTheDuplicate = 64;
constexpr double secondsThatHideSetUp = 10;  // of a batch, which makes two engines
constexpr u64 lanesThatTheHostKeepsUpWith = 1 << 15;
constexpr u64 checkpointBits = u64{1} << 31;

// With fewer registers stage 2 slows down quickly, which costs more than the duplicate does in a small batch.
constexpr u32 comfortableRegisters = 128;
constexpr u64 lanesWorthMoreThanRegisters = 6;

}  // namespace

EcmPlan planEcm(EngineSource& engines, const EcmOrder& order, const Caution& caution, u32 laneLimit) {
  const auto fitting = [&](u32 registers) {
    return engines.estimateBatch(order.exponent, {.registers = registers}, caution).mostLanes;
  };
  const BatchEstimate stage1 = engines.estimateBatch(order.exponent, {.registers = EcmStage1::registers}, caution);
  u64 room = stage1.mostLanes;
  if (order.bounds.b2 > order.bounds.b1) {
    const u64 cramped = std::min(fitting(EcmShape::fewestRegisters), lanesWorthMoreThanRegisters);
    room = std::min(room, std::max(fitting(comfortableRegisters), cramped));
  }
  if (room < 2) {
    throw Error(Status::memory, "one curve of ECM on M{} and its duplicate do not fit the device; see -maxAlloc",
                order.exponent);
  }
  const u64 storable = std::max<u64>(checkpointBits / 3 / order.exponent, 2);
  room = std::min({room, storable, lanesThatTheHostKeepsUpWith, order.curves + 1, u64{laneLimit}});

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
