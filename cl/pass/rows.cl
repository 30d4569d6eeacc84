// The row pass: transform rows k and -k, multiply, and transform back.
//
// Row -k is stored conjugated, so both rows take the same twiddles and frequencies k and -k meet in one thread.
//
// From the prelude: GROUPS, REGULAR_GROUPS, PAIRS, IRREGULAR_EVERY; AHEAD, by how many pairs the cache is filled in
// advance; and WANTED, with a bit for each kernel that is not left empty.
#define CUTS (REGULAR_GROUPS / PAIRS)
#define LENGTH (OUTER_RADIX * MID_RADIX * INNER_RADIX)

// What a kernel does between its two transforms, or instead of one of them.
enum { SQUARES = 1, MULTIPLIES = 2, SUBTRACTS = 4, STORES = 8, LOADS = 16 };

// Four times the place of a thread's first point, plus flags.
typedef uint Row;
#define FLIP 2   // stored as the conjugate of what this side needs
#define TWICE 1  // a row that is its own mirror, which the other side stores
DEVICE uint rowAt(Row row) { return row >> 2; }

// The middle passes go through the pairs upwards and the rows downwards, so each starts with what the cache still has.
DEVICE uint rowGroup(void) {
  if (CUTS == 1) return groupIndex();
  const uint turn = GROUPS - 1 - groupIndex(), run = turn / TILE_PAIRS;
  return turn >= REGULAR_GROUPS ? turn : run % CUTS * PAIRS + run / CUTS * TILE_PAIRS + turn % TILE_PAIRS;
}

// The column pass cannot put every row beside its mirror. The few that it does not are looked up.
DEVICE Row findRow(const GLOBAL uint* irregular) {
  const uint me = threadIndex(), group = rowGroup(), side = me / COLUMNS % 2;
  const uint extra = GROUPS > REGULAR_GROUPS + 1 ? max(group, (uint)REGULAR_GROUPS) - REGULAR_GROUPS : 0;
  const Row start = (group - extra) % IRREGULAR_EVERY == 0
                        ? irregular[((group - extra) / IRREGULAR_EVERY + extra) * 2 + side]
                        : 4 * place(group % PAIRS, side, group / PAIRS * LENGTH);
  return start + 4 * place(0, 0, me / (2 * COLUMNS) * COLUMNS + me % COLUMNS);
}

// A row group uses only a piece of each line of memory, yet an ordinary load takes up a whole line of L1 until it
// arrives. So where local memory has room for the points, they come in through that.
#define LANDS (WHOLE_EXCHANGE && PARTS == 2)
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
  const GLOBAL Elem* spectrum;
  const GLOBAL Elem* subtrahend;
  int arrays;
} Stream;

#define SLOTS (2 * INNER_RADIX / (WHOLE_EXCHANGE ? 1 : PARTS))

DEVICE void request(Stream stream, int n) {
  if (n >= 2 * INNER_RADIX * stream.arrays) return;
  loadLater(stream.slots + n % SLOTS * INNER.threads, n % stream.arrays ? stream.subtrahend : stream.spectrum,
            n / stream.arrays * INNER.threads);
}

DEVICE Elem take(Stream stream, int n) {
  if (n % SLOTS == 0) awaitCopies();
  const Elem point = stream.slots[n % SLOTS * INNER.threads];
  request(stream, n + SLOTS);
  return point;
}

DEVICE void multiplyPairs(int mode, Elem* v, Elem halfU, Elem backwardHalfU, Stream stream, GLOBAL Elem* to) {
  if (mode != LOADS)
    EACH(c, INNER_RADIX) untangle(&v[c], &v[INNER_RADIX + c], rotated(halfU, c));
  if (mode & STORES)
    EACH(i, 2 * INNER_RADIX) storeOnce(to, i * INNER.threads, v[i], KEEP < 16, false);
  if (mode == STORES) return;
  EACH(i, 2 * INNER_RADIX) {
    Elem y = take(stream, i * stream.arrays);
    if (mode & SUBTRACTS) y = sub(y, take(stream, 2 * i + 1));
    v[i] = mode & MULTIPLIES ? mul(v[i], y) : y;
  }
  EACH(c, INNER_RADIX) untangle(&v[c], &v[INNER_RADIX + c], conjugate(rotated(backwardHalfU, c)));
}

// A group that has its compute unit to itself asks the cache for as many bytes as the next one there will need.
DEVICE void prefetchLaterRows(const GLOBAL Elem* data) {
  const uint pair = groupIndex() + AHEAD, sector = 32 / sizeof(Part);
  if (AHEAD == 0 || pair >= PAIRS) return;
  EACH(i, 2 * WIDTH * PARTS / sector / GROUP_SIZE) {
    prefetchPart((const GLOBAL Part*)(data + pair * 2 * WIDTH) + (i * GROUP_SIZE + afresh(threadIndex())) * sector);
  }
}

// `other` is the subtrahend, or where a spectrum is stored.
DEVICE void rows(int mode, LOCAL Part* shared, GLOBAL Elem* data, const GLOBAL Elem* RESTRICT common,
                 const GLOBAL Factor* RESTRICT own, const GLOBAL Lanes* RESTRICT allLanes,
                 const GLOBAL uint* RESTRICT irregular, const GLOBAL Elem* spectrum, GLOBAL Elem* other) {
  LOCAL Factor* const twiddles = (LOCAL Factor*)(shared + LOCAL_PARTS);
  const LOCAL Factor* const backward = twiddles + (TWIDDLE_SETS - 1) * TWIDDLES;
  TwiddleFactors factors[TWIDDLE_SETS];
  EACH(set, TWIDDLE_SETS) {
    factors[set] = requestTwiddles(twiddles + set * TWIDDLES, common + set * COMMON_FACTORS,
                                   own + (set * GROUPS + rowGroup()) * OWN_FACTORS);
  }
  const Lanes lanes = allLanes[threadIndex()];
  const Row row = findRow(irregular);
  const uint stride = place(0, 0, LENGTH / OUTER_RADIX);
  Elem v[VALUES];
  Factor w[VALUES];

  awaitEarlierKernels();
  if (mode != LOADS) {
    EACH_VALUE(d, OUTER) {
      if (LANDS) loadLater(landing(shared, d), data + rowAt(row), d * stride);
      if (!LANDS) v[d] = loadOnce(data + rowAt(row), d * stride);
    }
  }
  EACH(set, TWIDDLE_SETS) finishTwiddles(twiddles + set * TWIDDLES, factors[set]);
  awaitCopies();
  if (mode != LOADS && LANDS) EACH_VALUE(d, OUTER) v[d] = *landing(shared, d);
  syncGroup();
  if (mode != LOADS) {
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
  const Stream stream = {(LOCAL Elem*)shared + me, spectrum + me, other + me, mode & SUBTRACTS ? 2 : 1};
  const bool streams = mode & (MULTIPLIES | LOADS);
  if (mode & MULTIPLIES) syncGroup();
  if (takesPart(INNER)) {
    if (streams)
      EACH(n, SLOTS) request(stream, n);
    innerTwiddles(w, twiddles, lanes.inner);
    if (mode != LOADS) runStage(false, v, INNER, w);
    if (mode == SQUARES) {
      const Elem quarterW = quarter(withOddPart(elemOf(w[1]), twiddles, false));
      EACH(c, INNER_RADIX) squarePair(&v[c], &v[INNER_RADIX + c], rotated(quarterW, 2 * c));
      if (TWIDDLE_SETS > 1) innerTwiddles(w, backward, afresh(lanes.inner));
    } else {
      multiplyPairs(mode, v, halve(innerTwiddle(0, twiddles, lanes.inner)),
                    halve(withOddPart(innerTwiddle(0, backward, lanes.inner), twiddles, true)), stream, other + me);
      innerTwiddles(w, backward, afresh(lanes.inner));
    }
    if (mode != STORES) runStage(true, v, INNER, w);
  }
  if (mode == STORES) return;
  if (streams) syncGroup();
  prefetchLaterRows(data);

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
      EACH(d, OUTER_RADIX) storeData(data + rowAt(row), stride, v[d], d, OUTER_RADIX);
  }
}

// A spectrum is given as a slab, an offset and the stride between the groups' pieces. All kernels take the same
// arguments and ignore those they do not need.
#define ROW_KERNEL(bit, name, mode)                                                                                    \
  KERNEL(GROUP_SIZE)                                                                                                   \
  name(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT common, const GLOBAL Factor* RESTRICT own,                       \
       const GLOBAL Lanes* RESTRICT lanes, const GLOBAL uint* RESTRICT irregular, const GLOBAL Elem* slab, u64 offset, \
       uint stride, GLOBAL Elem* otherSlab, u64 otherOffset, uint otherStride) {                                       \
    LOCAL_ARRAY(Part, shared, LOCAL_PARTS + PARTS * TWIDDLE_SETS * TWIDDLES);                                          \
    if (WANTED >> bit & 1)                                                                                             \
      rows(mode, shared, data, common, own, lanes, irregular, slab + offset + (u64)rowGroup() * stride,                \
           otherSlab + otherOffset + (u64)rowGroup() * otherStride);                                                   \
  }

ROW_KERNEL(0, squareRows, SQUARES)
ROW_KERNEL(1, multiplyRows, MULTIPLIES)
ROW_KERNEL(2, multiplyRowsByDifference, MULTIPLIES | SUBTRACTS)
ROW_KERNEL(3, transformRows, STORES)
ROW_KERNEL(4, untransformRows, LOADS)
ROW_KERNEL(5, transformAndMultiplyRows, STORES | MULTIPLIES)
