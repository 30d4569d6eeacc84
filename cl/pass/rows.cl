// The row pass: transform rows k and -k, multiply, and transform back. This is for one part of the element.
//
// Row -k is stored conjugated, so both rows take the same twiddles and frequencies k and -k meet in one thread.
//
// From the prelude: PLANE_START, LENGTH, PAIRS, CUTS (the middle pass's radix), GROUPS, IRREGULAR_EVERY,
// PREFETCH_PAIRS, FOLLOWS_SIBLING and PRECEDES_SIBLING.
#define REGULAR_GROUPS (PAIRS * CUTS)

// What a kernel does between its two transforms, or instead of one of them.
#define SQUARES 1
#define MULTIPLIES 2
#define SUBTRACTS 4
#define STORES 8
#define LOADS 16

// Four times the place of a thread's first point, plus flags.
typedef uint Row;
#define FLIP 2   // stored as the conjugate of what this side needs
#define TWICE 1  // a row that is its own mirror, which the other side stores
DEVICE uint rowAt(Row row) { return row >> 2; }

// The middle passes go through the pairs upwards and the rows downwards, so each starts with what the cache still has.
DEVICE uint rowGroup(uint index) {
  if (CUTS == 1) return index;
  const uint turn = GROUPS - 1 - index, run = turn / TILE_PAIRS;
  return turn >= REGULAR_GROUPS ? turn : run % CUTS * PAIRS + run / CUTS * TILE_PAIRS + turn % TILE_PAIRS;
}

// The column pass cannot put every row beside its mirror. The few that it does not are looked up: an entry is
// 4 (side + 2 (pair + PAIRS cut)) + flags.
DEVICE Row findRow(const GLOBAL uint* irregular, uint group) {
  const uint me = threadIndex(), side = me / COLUMNS % 2;
  const uint extra = GROUPS > REGULAR_GROUPS + 1 ? max(group, (uint)REGULAR_GROUPS) - REGULAR_GROUPS : 0;
  const uint entry = (group - extra) % IRREGULAR_EVERY == 0
                         ? irregular[((group - extra) / IRREGULAR_EVERY + extra) * 2 + side]
                         : 4 * (2 * group + side);
  const uint pair = CUTS == 1 ? entry / 8 : entry / 8 % PAIRS, cut = CUTS == 1 ? 0 : entry / 8 / PAIRS;
  const Row start = 4 * place(pair, entry / 4 % 2, cut * LENGTH) + entry % 4;
  return start + 4 * place(0, 0, me / (2 * COLUMNS) * COLUMNS + me % COLUMNS);
}

// A row group uses only a piece of each line of memory, yet an ordinary load takes up a whole line of L1 until it
// arrives. So where local memory has room for the points, they come in through that.
#define LANDS (WHOLE_EXCHANGE && SLICES == 2)
DEVICE LOCAL Elem* landing(LOCAL Slice* shared, int d) {
  return (LOCAL Elem*)shared + threadIndex() + d * OUTER.threads;
}

// The points of stored spectra, with those of a subtrahend in between if there is one. They arrive through local
// memory, which is idle during the inner stage, so that many are on their way at once without taking registers.
typedef struct {
  LOCAL Elem* slots;
  const GLOBAL Elem* spectrum;
  const GLOBAL Elem* subtrahend;
  int arrays;
} Stream;

#define SLOTS (2 * INNER_RADIX / (WHOLE_EXCHANGE ? 1 : SLICES))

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
    EACH(i, 2 * INNER_RADIX) storeOnce(to, 0, i * INNER.threads, v[i], KEEP < 16, false);
  if (mode == STORES) return;
  EACH(i, 2 * INNER_RADIX) {
    Elem y = take(stream, i * stream.arrays);
    if (mode & SUBTRACTS) y = reduce(sub(y, take(stream, 2 * i + 1)));
    v[i] = mode & MULTIPLIES ? mul(v[i], y) : y;
  }
  EACH(c, INNER_RADIX) untangle(&v[c], &v[INNER_RADIX + c], conjugate(rotated(backwardHalfU, c)));
}

// A group that has its compute unit to itself asks the cache for as many bytes as the next one there will need.
DEVICE void prefetchLaterRows(const GLOBAL Elem* data, uint group) {
  const uint pair = group + PREFETCH_PAIRS, sector = 32 / sizeof(Slice);
  if (PREFETCH_PAIRS == 0 || pair >= PAIRS) return;
  EACH(i, 2 * WIDTH * SLICES / sector / GROUP_SIZE) {
    prefetchSlice((const GLOBAL Slice*)(data + pair * 2 * WIDTH) + (i * GROUP_SIZE + opaque(threadIndex())) * sector);
  }
}

DEVICE void requestAllTwiddles(TwiddleFactors* factors, LOCAL Factor* twiddles, uint number,
                               const GLOBAL Elem* RESTRICT common, const GLOBAL Factor* RESTRICT own) {
  EACH(set, TWIDDLE_SETS) {
    factors[set] = requestTwiddles(twiddles + set * TWIDDLES, common + set * COMMON_FACTORS,
                                   own + (set * GROUPS + number) * OWN_FACTORS);
  }
}

// The programs of a pass follow each other, and all need only the column pass before them.
DEVICE void awaitColumns(void) {
  if (!FOLLOWS_SIBLING) awaitPreviousKernel();
  admitNextKernel(PRECEDES_SIBLING);
}

#define ROW_STRIDE place(0, 0, LENGTH / OUTER_RADIX)

DEVICE void requestRows(Elem* v, LOCAL Slice* shared, const GLOBAL Elem* data, Row row) {
  EACH_VALUE(d, OUTER) {
    if (LANDS) loadLater(landing(shared, d), data + rowAt(row), d * ROW_STRIDE);
    if (!LANDS) v[d] = loadOnce(data, rowAt(row), d * ROW_STRIDE);
  }
}

// Completes the twiddles too, which can be read after a barrier.
DEVICE void awaitRows(Group group, const TwiddleFactors* factors) {
  EACH(set, TWIDDLE_SETS) finishTwiddles(group.twiddles + set * TWIDDLES, factors[set]);
  awaitCopies();
}

DEVICE void forwardIntoInner(Elem* v, Group group, Row row) {
  tabulatedStages(false, v, group, 1, row & FLIP);
  exchangeIntoInner(v, group);
}

// For the pairs of a thread whose inner twiddles are w.
DEVICE Elem firstQuarterRoot(const Factor* w, Group group) {
  return quarter(withOddPart(elemOf(w[1]), group.twiddles, false));
}

DEVICE void squarePairs(Elem* v, Elem quarterW) {
  EACH(c, INNER_RADIX) squarePair(&v[c], &v[INNER_RADIX + c], rotated(quarterW, 2 * c));
}

// Follows the inverse of the inner stage.
DEVICE void inverseAndStore(Elem* v, Group group, GLOBAL Elem* data, Row row) {
  exchangeOutOfInner(v, group);
  tabulatedStages(true, v, group, -1, row & FLIP);
  if (takesPart(OUTER) && !(row & TWICE)) {
    if (TWIDDLE_SETS > 1) v[0] = scaleBy(group.twiddles[BACKWARD_TWIDDLES], v[0]);
    EACH(d, OUTER_RADIX) storeData(data, rowAt(row), ROW_STRIDE, v[d], d, OUTER_RADIX);
  }
}

// `number` is the group's, from rowGroup. `other` is the subtrahend, or where a spectrum is stored.
DEVICE void rows(int mode, uint number, LOCAL Slice* shared, GLOBAL Elem* array, const GLOBAL Elem* RESTRICT common,
                 const GLOBAL Factor* RESTRICT own, const GLOBAL Lanes* RESTRICT lanes,
                 const GLOBAL uint* RESTRICT irregular, const GLOBAL Elem* spectrum, GLOBAL Elem* other) {
  GLOBAL Elem* const data = array + PLANE_START;
  LOCAL Factor* const twiddles = (LOCAL Factor*)(shared + EXCHANGE_SLICES);
  const LOCAL Factor* const backward = twiddles + BACKWARD_TWIDDLES;
  TwiddleFactors factors[TWIDDLE_SETS];
  requestAllTwiddles(factors, twiddles, number, common, own);
  const Group group = groupIn(shared, lanes[threadIndex()]);
  const Row row = findRow(irregular, number);
  const uint frequency = twiddleAt(group, STAGES - 1);
  Elem v[VALUES];
  Factor w[VALUES];

  awaitColumns();
  if (mode != LOADS) requestRows(v, shared, data, row);
  awaitRows(group, factors);
  if (mode != LOADS && LANDS) EACH_VALUE(d, OUTER) v[d] = *landing(shared, d);
  syncGroup();
  if (mode != LOADS) forwardIntoInner(v, group, row);

  const uint me = threadIndex();
  const Stream stream = {(LOCAL Elem*)shared + me, spectrum + me, other + me, mode & SUBTRACTS ? 2 : 1};
  const bool streams = mode & (MULTIPLIES | LOADS);
  if (mode & MULTIPLIES) syncGroup();
  if (takesPart(INNER)) {
    if (streams)
      EACH(n, SLOTS) request(stream, n);
    innerTwiddles(w, twiddles, frequency);
    if (mode != LOADS) runStage(false, v, INNER, w);
    if (mode == SQUARES) {
      squarePairs(v, firstQuarterRoot(w, group));
      if (TWIDDLE_SETS > 1) innerTwiddles(w, backward, opaque(frequency));
    } else {
      multiplyPairs(mode, v, halve(innerTwiddle(0, twiddles, frequency)),
                    halve(withOddPart(innerTwiddle(0, backward, frequency), twiddles, true)), stream, other + me);
      innerTwiddles(w, backward, opaque(frequency));
    }
    if (mode != STORES) runStage(true, v, INNER, w);
  }
  if (mode == STORES) return;
  if (streams) syncGroup();
  prefetchLaterRows(data, number);
  inverseAndStore(v, group, data, row);
}
