// The transform of a tile of columns, in the steps that the kernels of columns.cl put together.
//
// Local memory holds the exchange, the TWIDDLES of all stages but the inner one, and one number that the group
// shares: its ticket, or its round-off. With
// OWN_EXPONENTS the steps follow, which take the room of STEPS_FACTORS twiddles.
STATIC_ASSERT((EXCHANGE_SLICES + SLICES * (TWIDDLES + 1 + STEPS_FACTORS)) * sizeof(Slice) == LOCAL_BYTES);

DEVICE LOCAL uint* spareNumber(Group group) { return (LOCAL uint*)(group.twiddles + TWIDDLES); }

// In the outer stage every other butterfly is the mirror of its neighbour, and is run on conjugates.
DEVICE bool mirrored(void) { return threadIndex() / COLUMNS % 2; }

DEVICE Group startGroup(LOCAL Slice* shared, const GLOBAL Factor* twiddles, const GLOBAL Lanes* lanes) {
  const Group group = groupIn(shared, lanes[threadIndex()]);
  stageTable(group.twiddles, twiddles, TWIDDLES, true);
  return group;
}

// This comes before the points are loaded. After them, the compiler would move arithmetic above the barrier, and every
// wave would then wait for the points of the last one.
DEVICE void awaitTables(void) {
  awaitCopies();
  syncGroup();
}

#define POINT_STRIDE ((size_t)place(HEIGHT / OUTER_RADIX / 2, 0, 0))

DEVICE uint firstPoint(uint tile) {
  const uint me = opaque(threadIndex());
  return place(me / (2 * COLUMNS), me / COLUMNS % 2, me % COLUMNS) + tile * place(0, 0, COLUMNS);
}

// `loose` allows for points that come straight from a forward transform.
DEVICE void loadAndInverse(Elem* v, Group group, const GLOBAL Elem* data, uint tile, bool loose) {
  const uint first = firstPoint(tile);
  EACH_VALUE(d, OUTER) v[d] = loadOnce(data, first, d * POINT_STRIDE);
  if (loose) EACH_VALUE(d, OUTER) v[d] = reduce(v[d]);
  tabulatedStages(true, v, group, 1, mirrored());
}

DEVICE void inverseInner(Elem* v, Group group) {
  exchangeIntoInner(v, group);
  if (takesPart(INNER))
    EACH(column, COLUMNS) inverseDft(v + column * INNER_RADIX, INNER_RADIX);
}

DEVICE void forwardInner(Elem* v, const Run* runs, int column, Position first, const IN_STEPS Steps* steps) {
  weighColumn(v, runs, column, first, steps);
  dft(v + column * INNER_RADIX, INNER_RADIX);
}

// Follows exchangeOutOfInner.
DEVICE void forwardAndStore(Elem* v, Group group, GLOBAL Elem* data, uint tile, bool store) {
  tabulatedStages(false, v, group, -1, mirrored());
  if (store && takesPart(OUTER)) {
    const uint first = firstPoint(tile);
    EACH(d, OUTER_RADIX) storeData(data, first, POINT_STRIDE, v[d], d, OUTER_RADIX);
  }
}
