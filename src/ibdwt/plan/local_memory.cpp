#include "ibdwt/plan/local_memory.h"

namespace nightjar {
namespace {

LocalMemory memoryOf(const Pass& pass, u32 slices, u32 exchangePoints, u32 otherElems) {
  const u32 exchangeSlices = exchangePoints * (pass.whole ? slices : 1);
  return {exchangeSlices, sliceBytes * (exchangeSlices + slices * otherElems)};
}

}  // namespace

// The outer butterflies come in mirrored pairs that share their twiddles, but for the first pair, which needs two. A
// long table costs more than a few products of doubles, but less than products of integers.
StageTwiddles columnTwiddles(const Pass& columns) {
  const u32 butterflies = columns.length() / columns.outer;
  const bool worthTabulating = !usesFp64(columns.type) && butterflies <= (columns.whole ? 128 : 64);
  StageTwiddles table{.directPowers = columns.outer > 8 && !worthTabulating ? 4 : columns.outer};
  table.steps[0] = butterflies / 2 + 1;
  table.count = (table.directPowers - 1 + (columns.outer - 1) / table.directPowers) * table.steps[0];
  for (u32 depth = 1, deeper = butterflies; depth + 1 < columns.stages(); ++depth) {
    deeper /= columns.radixAt(depth);
    table.starts.at(depth) = table.count;
    table.steps.at(depth) = deeper;
    table.count += (columns.radixAt(depth) - 1) * deeper;
  }
  return table;
}

RowTwiddles rowTwiddles(const Pass& rows) {
  const u32 secondMid = rows.secondMid > 1 ? rows.secondMid : 0;
  RowTwiddles set;
  set.midBlock = rows.outer;
  set.secondMidBlock = set.midBlock + rows.mid * rows.outer;
  set.innerRotations = set.secondMidBlock + secondMid * rows.outer * rows.mid;
  set.innerRoots = set.innerRotations + rows.inner * rows.outer;
  set.count = set.innerRoots + rows.inner * rows.mid * rows.secondMid;
  set.ownFactors = rows.outer + rows.mid + secondMid + rows.inner;
  set.steps = {1, rows.outer, rows.outer * rows.mid};
  set.starts = {set.steps[0], set.midBlock + set.steps[1], set.secondMidBlock + set.steps[2]};
  set.directPowers = rows.outer;
  return set;
}

// A column kernel keeps one number more.
LocalMemory columnMemory(const Pass& columns, u32 exchangePoints) {
  return memoryOf(columns, columns.slices(), exchangePoints, columnTwiddles(columns).count + 1);
}

LocalMemory rowMemory(const Pass& rows, Field field, u32 twiddleSets, u32 exchangePoints) {
  return memoryOf(rows, traitsOf(field).slices, exchangePoints, twiddleSets * rowTwiddles(rows).count);
}

u32 mostLocalBytes(const Pass& pass) {
  if (!pass.rows) return columnMemory(pass, paddedPoints(pass)).bytes;
  const Field widest = fieldsOf(pass.type).front();
  return rowMemory(pass, widest, traitsOf(widest).mersenneBits != 0 ? 2 : 1, paddedPoints(pass)).bytes;
}

}  // namespace nightjar
