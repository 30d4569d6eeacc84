// The transform of a tile of columns, in the steps that the kernels of columns.cl put together.
//
// From the prelude: DIRECT and TABULATED, which describe the table of the outer twiddles.
#define HEIGHT (OUTER_RADIX * MID_RADIX * INNER_RADIX)

// Local memory: the exchange, the outer stage's twiddles, the mid stage's, and one number for the kernel.
#define MID_TWIDDLES (TABULATED * OUTER.twiddles)
#define TWIDDLES (TABULATED * (HEIGHT / OUTER_RADIX / 2 + 1) + MID_RADIX * INNER_RADIX)
#define COLUMN_PARTS (LOCAL_PARTS + PARTS * (TWIDDLES + 1))

typedef struct {
  LOCAL Part* shared;
  LOCAL Factor* twiddles;
  GLOBAL Elem* data;
  Lanes lanes;
} Group;

// In the outer stage every other butterfly is the mirror of its neighbour, and is run on conjugates.
DEVICE bool mirrored(void) { return threadIndex() / COLUMNS % 2; }

// The twiddles can be read after awaitCopies and a barrier.
DEVICE Group startGroup(LOCAL Part* shared, GLOBAL Elem* data, const GLOBAL Factor* twiddles,
                        const GLOBAL Lanes* lanes) {
  const Group group = {shared, (LOCAL Factor*)(shared + LOCAL_PARTS), data, lanes[threadIndex()]};
  stageTable(group.twiddles, twiddles, TWIDDLES, true);
  return group;
}

#define POINT_STRIDE ((size_t)place(HEIGHT / OUTER_RADIX / 2, 0, 0))

DEVICE GLOBAL Elem* firstPoint(Group group, uint tile) {
  const uint me = afresh(threadIndex());
  return group.data + (place(me / (2 * COLUMNS), me / COLUMNS % 2, me % COLUMNS) + tile * place(0, 0, COLUMNS));
}

// The table has the first DIRECT powers and then every DIRECT-th; the others are products of two.
DEVICE void outerStage(bool inverse, Elem* v, Group group) {
  const LOCAL Factor* const table = group.twiddles + twiddleOf(group.lanes.outer);
  if (EXACT && DIRECT == OUTER_RADIX) {
    tabulatedStage(inverse, v, OUTER, table - OUTER.twiddles);
    return;
  }
  Factor w[VALUES];
  EACH(i, OUTER_RADIX - 1) {
    const int d = i + 1, low = d % DIRECT;
    w[d] = d < DIRECT ? table[i * OUTER.twiddles]
           : low == 0 ? table[(DIRECT - 2 + d / DIRECT) * OUTER.twiddles]
                      : factorOf(twiddled(elemOf(w[d - low]), w[low], false));
  }
  runStage(inverse, v, OUTER, w);
}

DEVICE void midStage(bool inverse, Elem* v, Group group) {
  if (takesPart(MID)) tabulatedStage(inverse, v, MID, group.twiddles + MID_TWIDDLES + twiddleOf(group.lanes.mid));
}

// `loose` allows for points that come straight from a forward transform.
DEVICE void inverseOuterAndMid(Elem* v, Group group, uint tile, bool loose) {
  const GLOBAL Elem* const first = firstPoint(group, tile);
  EACH_VALUE(d, OUTER) v[d] = loadOnce(first, d * POINT_STRIDE);
  awaitCopies();
  syncGroup();
  if (takesPart(OUTER)) {
    if (loose)
      EACH(d, OUTER_RADIX) v[d] = tidy(v[d]);
    outerStage(true, v, group);
    EACH(d, OUTER_RADIX) v[d] = conjugateIf(mirrored(), v[d]);
  }
  if (MID_RADIX > 1) {
    exchange(v, group.shared, OUTER, group.lanes.outer, MID, group.lanes.mid, TEAM);
    midStage(true, v, group);
  }
}

DEVICE void inverseInner(Elem* v, Group group) {
  exchange(v, group.shared, NEXT_TO_INNER, nextToInner(group.lanes), INNER, group.lanes.inner, GROUP_SIZE);
  if (takesPart(INNER))
    EACH(column, COLUMNS) inverseDft(v + column * INNER_RADIX, INNER_RADIX);
}

DEVICE void forwardInner(Elem* v, const Run* runs, int column, Position first, const Steps* steps) {
  weighColumn(v, runs, column, first, steps);
  dft(v + column * INNER_RADIX, INNER_RADIX);
}

DEVICE void leaveInner(Elem* v, Group group) {
  exchange(v, group.shared, INNER, group.lanes.inner, NEXT_TO_INNER, nextToInner(group.lanes), GROUP_SIZE);
}

DEVICE void forwardMidAndOuter(Elem* v, Group group, uint tile, bool store) {
  if (MID_RADIX > 1) {
    midStage(false, v, group);
    exchange(v, group.shared, MID, group.lanes.mid, OUTER, group.lanes.outer, TEAM);
  }
  if (store && takesPart(OUTER)) {
    EACH(d, OUTER_RADIX) v[d] = conjugateIf(mirrored(), v[d]);
    outerStage(false, v, group);
    GLOBAL Elem* const first = firstPoint(group, tile);
    EACH(d, OUTER_RADIX) storeData(first, POINT_STRIDE, v[d], d, OUTER_RADIX);
  }
}
