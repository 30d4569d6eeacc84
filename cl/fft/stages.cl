// The two to four stages in which a group of either pass transforms a few sequences of one length.
//
// Stages are numbered by depth. The outer one, at depth 0, faces global memory. In the inner one a thread holds the
// same points of every sequence, which the product and the carry need. The host decides which thread takes which
// butterfly, to avoid bank conflicts, and passes that in as `Lanes`.
//
// From the prelude, with a number for each depth: RADICES, SEQUENCES, THREADS, STRIDES, SYNC_WIDTHS (of the exchange
// with the next depth), TWIDDLE_STARTS and TWIDDLE_STEPS. Also STAGES, DIRECT_POWERS,
// EXCHANGE_SLICES and BACKWARD_TWIDDLES.
DEVICE int pick(int depth, int a, int b, int c, int d) { return depth == 0 ? a : depth == 1 ? b : depth == 2 ? c : d; }

DEVICE Stage stageAt(int depth) {
  return stage(pick(depth, RADICES), pick(depth, SEQUENCES), pick(depth, THREADS), pick(depth, STRIDES));
}

#define OUTER stageAt(0)
#define INNER stageAt(STAGES - 1)

// By depth: a place in local memory in the low half, and the index of a twiddle in the high half.
typedef struct ALIGNED(16) {
  uint at[4];
} Lanes;

typedef struct {
  LOCAL Slice* shared;
  LOCAL Factor* twiddles;
  Lanes lanes;
  uint sequenceStride;  // a constant in the passes, but each thread's own in cl/chip/
} Group;

DEVICE Group groupIn(LOCAL Slice* shared, Lanes lanes) {
  const Group group = {shared, (LOCAL Factor*)(shared + EXCHANGE_SLICES), lanes, SEQUENCE_STRIDE};
  return group;
}

DEVICE uint placeAt(Group group, int depth) { return group.lanes.at[depth] & 0xffff; }
DEVICE uint twiddleAt(Group group, int depth) { return group.lanes.at[depth] >> 16; }

DEVICE Stage stageIn(Group group, int depth) {
  Stage s = stageAt(depth);
  s.sequenceStride = group.sequenceStride;
  return s;
}

// The steps of the exchange between neighbouring depths.
DEVICE void handOverAt(const Elem* v, Group group, int depth) {
  handOver(v, group.shared, stageIn(group, depth), placeAt(group, depth));
}

DEVICE void passOnAt(Elem* v, Group group, int from, int to) {
  passOn(v, group.shared, stageIn(group, from), placeAt(group, from), stageIn(group, to), placeAt(group, to),
         pick(from < to ? from : to, SYNC_WIDTHS));
}

DEVICE void takeOverAt(Elem* v, Group group, int depth) {
  takeOver(v, group.shared, stageIn(group, depth), placeAt(group, depth));
}

// A stage whose twiddles lie in local memory, for the threads that take part. `flip` says that global memory has the
// conjugates of this thread's values. Of the outer twiddles the table may have only the first DIRECT_POWERS and then
// their multiples; the others are products of two.
DEVICE void tabulatedStage(bool inverse, Elem* v, Group group, int depth, bool flip) {
  const Stage s = stageAt(depth);
  const LOCAL Factor* const table =
      group.twiddles + (inverse ? BACKWARD_TWIDDLES : 0) + pick(depth, TWIDDLE_STARTS) + twiddleAt(group, depth);
  const int direct = depth == 0 ? DIRECT_POWERS : s.radix, step = pick(depth, TWIDDLE_STEPS);
  if (depth == 0 && !inverse)
    EACH(d, OUTER_RADIX) v[d] = conjugateIf(flip, v[d]);
  Factor w[MAX_RADIX];
  EACH(i, s.radix - 1) {
    const int d = i + 1, low = d % direct;
    w[d] = d < direct ? table[i * step]
           : low == 0 ? table[(direct - 2 + d / direct) * step]
                      : factorOf(twiddled(elemOf(w[d - low]), w[low], false));
  }
  runStage(inverse, v, s, w);
  if (depth == 0 && inverse)
    EACH(d, OUTER_RADIX) v[d] = conjugateIf(flip, v[d]);
}

// The stage before the inner one can leave its handOver to exchangeIntoInner, so that loads from global memory which
// the caller puts in between start during that stage. It does where it has no branch anyway, and where a thread has so
// many values that the other order spills.
DEVICE bool defersHandOver(int depth) {
  return depth == STAGES - 2 && (stageAt(depth).threads == GROUP_SIZE || VALUES > 16);
}

DEVICE void stepOfStages(bool inverse, Elem* v, Group group, int direction, bool flip, int step) {
  if (step > STAGES - 2) return;
  const int depth = direction > 0 ? step : STAGES - 2 - step;
  if (step > 0) passOnAt(v, group, depth - direction, depth);
  if (takesPart(stageAt(depth))) {
    if (step > 0 || direction < 0) takeOverAt(v, group, depth);
    tabulatedStage(inverse, v, group, depth, flip);
    if (direction > 0 ? !defersHandOver(depth) : depth > 0) handOverAt(v, group, depth);
  }
}

// All stages but the inner one, with the exchanges between them: inwards for a direction of 1, outwards for -1.
// exchangeIntoInner follows the one, and exchangeOutOfInner precedes the other.
DEVICE void tabulatedStages(bool inverse, Elem* v, Group group, int direction, bool flip) {
  stepOfStages(inverse, v, group, direction, flip, 0);
  stepOfStages(inverse, v, group, direction, flip, 1);
  stepOfStages(inverse, v, group, direction, flip, 2);
}

DEVICE void exchangeIntoInner(Elem* v, Group group) {
  if (defersHandOver(STAGES - 2) && takesPart(stageAt(STAGES - 2))) handOverAt(v, group, STAGES - 2);
  passOnAt(v, group, STAGES - 2, STAGES - 1);
  if (takesPart(INNER)) takeOverAt(v, group, STAGES - 1);
}

DEVICE void exchangeOutOfInner(Elem* v, Group group) {
  if (takesPart(INNER)) handOverAt(v, group, STAGES - 1);
  passOnAt(v, group, STAGES - 1, STAGES - 2);
}
