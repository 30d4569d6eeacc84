// What a group keeps in local memory: the exchange, then its twiddles. The kernels get every size and start from here.
#pragma once

#include "ibdwt/plan/pass.h"

namespace nightjar {

// Where the stages but the inner one find their twiddles. That of point d, for d from 1, and of the butterfly whose
// lane names index f lies at starts[depth] + (d - 1) * steps[depth] + f.
struct StageTwiddles {
  std::array<u32, maxStages> starts{}, steps{};
  u32 directPowers = 0;  // of the outer stage; see tabulatedStage in cl/fft/stages.cl
  u32 count = 0;         // of all twiddles
};

StageTwiddles columnTwiddles(const Pass& columns);

// One set; cl/pass/row_twiddles.cl has the blocks.
struct RowTwiddles : StageTwiddles {
  u32 midBlock = 0, secondMidBlock = 0, innerRotations = 0, innerRoots = 0;
  u32 ownFactors = 0;  // that each group reads for it

  u32 commonFactors() const { return count - midBlock; }
};

RowTwiddles rowTwiddles(const Pass& rows);

// The most points that the exchange may take, with the gaps that keep threads off each other's banks.
inline u32 paddedPoints(const Pass& pass) { return (pass.points() + pass.points() / 16 + 16) / 2 * 2; }

struct LocalMemory {
  u32 exchangeSlices = 0;
  u32 bytes = 0;  // in all
};

LocalMemory columnMemory(const Pass& columns, u32 exchangePoints);
LocalMemory rowMemory(const Pass& rows, Field field, u32 twiddleSets, u32 exchangePoints);

// For planning: whatever the gaps, and whichever plan and part the pass serves.
u32 mostLocalBytes(const Pass& pass);

}  // namespace nightjar
