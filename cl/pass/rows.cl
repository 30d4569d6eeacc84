// The row pass: transform rows k and -k, multiply, and transform back.
//
// Row -k is stored conjugated, so both rows take the same twiddles and frequencies k and -k meet in one thread.
//
// From the prelude: GROUPS, PAIRS, IRREGULAR_EVERY, and WANTED: a bit for each kernel that is not left empty.
#define LENGTH (OUTER_RADIX * MID_RADIX * INNER_RADIX)

enum { SQUARE, MULTIPLY, TRANSFORM, UNTRANSFORM };

// Four times the place of a thread's first point, plus flags.
typedef uint Row;
#define FLIP 2   // stored as the conjugate of what this side needs
#define TWICE 1  // a row that is its own mirror, which the other side stores
DEVICE uint rowAt(Row row) { return row >> 2; }

// The column pass cannot put every row beside its mirror. The few that it does not are looked up.
DEVICE Row findRow(const GLOBAL uint* irregular) {
  const uint me = threadIndex(), group = groupIndex(), side = me / COLUMNS % 2;
  const Row start = group % IRREGULAR_EVERY == 0 ? irregular[group / IRREGULAR_EVERY * 2 + side]
                                                 : 4 * place(group % PAIRS, side, group / PAIRS * LENGTH);
  return start + 4 * place(0, 0, me / (2 * COLUMNS) * COLUMNS + me % COLUMNS);
}

// A row group uses only a piece of each line of memory, yet an ordinary load takes up a whole line of L1 until it
// arrives. So where local memory has room for the points, they come in through that.
DEVICE LOCAL Elem* landing(LOCAL Part* shared, int d) {
  return (LOCAL Elem*)shared + threadIndex() + d * OUTER.threads;
}

DEVICE void flipIrregular(Elem* v, Row row) {
  EACH(d, OUTER_RADIX) v[d] = conjugateIf(row & FLIP, v[d]);
}

// The points of stored spectra, with those of a subtrahend in between if there is one. They arrive through local
// memory, which is idle during the inner stage, so that many are on their way at once without taking registers.
typedef struct {
  LOCAL Elem* slots;
  GLOBAL Elem* spectrum;
  const GLOBAL Elem* subtrahend;
  int arrays;
} Stream;

#define SLOTS (2 * INNER_RADIX / (WHOLE_EXCHANGE ? 1 : PARTS))

DEVICE void request(Stream stream, int n) {
  if (n >= 2 * INNER_RADIX * stream.arrays) return;
  loadLater(stream.slots + n % SLOTS * INNER.threads,
            (n % stream.arrays ? stream.subtrahend : stream.spectrum) + n / stream.arrays * INNER.threads);
}

DEVICE Elem take(Stream stream, int n) {
  if (n % SLOTS == 0) awaitCopies();
  const Elem point = stream.slots[n % SLOTS * INNER.threads];
  request(stream, n + SLOTS);
  return point;
}

DEVICE void multiplyPairs(int mode, Elem* v, Elem halfU, Elem backwardHalfU, Stream stream) {
  if (mode != UNTRANSFORM)
    EACH(c, INNER_RADIX) untangle(&v[c], &v[INNER_RADIX + c], rotated(halfU, c));
  EACH(i, 2 * INNER_RADIX) {
    if (mode == TRANSFORM) {
      storeOnce(stream.spectrum + i * INNER.threads, v[i], KEEP < 16, false);
    } else {
      Elem y = take(stream, i * stream.arrays);
      if (stream.arrays == 2) y = sub(y, take(stream, 2 * i + 1));
      v[i] = mode == MULTIPLY ? mul(v[i], y) : y;
    }
  }
  if (mode != TRANSFORM)
    EACH(c, INNER_RADIX) untangle(&v[c], &v[INNER_RADIX + c], conjugate(rotated(backwardHalfU, c)));
}

DEVICE void rows(int mode, LOCAL Part* shared, GLOBAL Elem* data, const GLOBAL Elem* RESTRICT common,
                 const GLOBAL Elem* RESTRICT own, const GLOBAL Lanes* RESTRICT allLanes,
                 const GLOBAL uint* RESTRICT irregular, GLOBAL Elem* spectrum, const GLOBAL Elem* subtrahend,
                 bool subtract) {
  LOCAL Elem* const twiddles = (LOCAL Elem*)(shared + LOCAL_PARTS);
  const LOCAL Elem* const backward = twiddles + (TWIDDLE_SETS - 1) * TWIDDLES;
  TwiddleFactors factors[TWIDDLE_SETS];
  EACH(set, TWIDDLE_SETS) {
    factors[set] = requestTwiddles(twiddles + set * TWIDDLES, common + set * COMMON_FACTORS,
                                   own + (set * GROUPS + groupIndex()) * OWN_FACTORS);
  }
  const Lanes lanes = allLanes[threadIndex()];
  const Row row = findRow(irregular);
  const uint stride = place(0, 0, LENGTH / OUTER_RADIX);
  Elem v[VALUES], w[VALUES];

  awaitEarlierKernels();
  if (mode != UNTRANSFORM) {
    EACH_VALUE(d, OUTER) {
      if (WHOLE_EXCHANGE) loadLater(landing(shared, d), data + rowAt(row) + d * stride);
      if (!WHOLE_EXCHANGE) v[d] = loadOnce(data + rowAt(row) + d * stride);
    }
  }
  EACH(set, TWIDDLE_SETS) finishTwiddles(twiddles + set * TWIDDLES, factors[set]);
  awaitCopies();
  if (mode != UNTRANSFORM && WHOLE_EXCHANGE) EACH_VALUE(d, OUTER) v[d] = *landing(shared, d);
  syncGroup();
  if (mode != UNTRANSFORM) {
    if (takesPart(OUTER)) {
      flipIrregular(v, row);
      tabulatedStage(false, v, OUTER, twiddles);
    }
    if (MID_RADIX > 1) exchange(v, shared, OUTER, lanes.outer, MID, lanes.mid, GROUP_SIZE);
    if (MID_RADIX > 1 && takesPart(MID)) {
      tabulatedStage(false, v, MID, twiddles + MID_TWIDDLES + twiddleOf(lanes.mid));
    }
    exchange(v, shared, NEXT_TO_INNER, nextToInner(lanes), INNER, lanes.inner, TEAM);
  }

  const uint me = threadIndex();
  const Stream stream = {(LOCAL Elem*)shared + me, spectrum + me, subtrahend + me, subtract ? 2 : 1};
  const bool streams = mode == MULTIPLY || mode == UNTRANSFORM;
  if (mode == MULTIPLY) syncGroup();
  if (takesPart(INNER)) {
    if (streams)
      EACH(n, SLOTS) request(stream, n);
    innerTwiddles(w, twiddles, lanes.inner);
    if (mode != UNTRANSFORM) forwardStage(v, INNER, w);
    if (mode == SQUARE) {
      EACH(c, INNER_RADIX) squarePair(&v[c], &v[INNER_RADIX + c], rotated(quarter(w[1]), 2 * c));
      if (TWIDDLE_SETS > 1) innerTwiddles(w, backward, afresh(lanes.inner));
    } else {
      multiplyPairs(mode, v, halve(innerTwiddle(0, twiddles, lanes.inner)),
                    halve(innerTwiddle(0, backward, lanes.inner)), stream);
      innerTwiddles(w, backward, afresh(lanes.inner));
    }
    if (mode != TRANSFORM) inverseStage(v, INNER, w);
  }
  if (mode == TRANSFORM) return;
  if (streams) syncGroup();

  exchange(v, shared, INNER, lanes.inner, NEXT_TO_INNER, nextToInner(lanes), TEAM);
  if (MID_RADIX > 1) {
    if (takesPart(MID)) {
      tabulatedStage(true, v, MID, backward + MID_TWIDDLES + twiddleOf(lanes.mid));
    }
    exchange(v, shared, MID, lanes.mid, OUTER, lanes.outer, GROUP_SIZE);
  }
  if (takesPart(OUTER)) {
    tabulatedStage(true, v, OUTER, backward);
    if (TWIDDLE_SETS > 1) v[0] = scale(realOf(backward[0], false), v[0]);
    flipIrregular(v, row);
    if (!(row & TWICE))
      EACH(d, OUTER_RADIX) storeData(data + rowAt(row) + d * stride, v[d], d, OUTER_RADIX);
  }
}

// A spectrum is given as a slab, an offset and the stride between the groups' pieces. All kernels take the same
// arguments and ignore those they do not need.
#define ROW_KERNEL(bit, name, mode, subtract)                                                                      \
  KERNEL(GROUP_SIZE)                                                                                               \
  name(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT common, const GLOBAL Elem* RESTRICT own,                     \
       const GLOBAL Lanes* RESTRICT lanes, const GLOBAL uint* RESTRICT irregular, GLOBAL Elem* slab, ulong offset, \
       uint stride, const GLOBAL Elem* subtrahendSlab, ulong subtrahendOffset, uint subtrahendStride) {            \
    LOCAL_ARRAY(Part, shared, LOCAL_PARTS + PARTS * TWIDDLE_SETS * TWIDDLES);                                      \
    if (WANTED >> bit & 1)                                                                                         \
      rows(mode, shared, data, common, own, lanes, irregular, slab + offset + (ulong)groupIndex() * stride,        \
           subtrahendSlab + subtrahendOffset + (ulong)groupIndex() * subtrahendStride, subtract);                  \
  }

ROW_KERNEL(0, squareRows, SQUARE, false)
ROW_KERNEL(1, multiplyRows, MULTIPLY, false)
ROW_KERNEL(2, multiplyRowsByDifference, MULTIPLY, true)
ROW_KERNEL(3, transformRows, TRANSFORM, false)
ROW_KERNEL(4, untransformRows, UNTRANSFORM, false)
