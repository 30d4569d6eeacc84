// One more stage of the row transform, through global memory, for rows that are too long for a group. It cuts each
// row into MIDDLE rows of LENGTH points, and on the way widens the pieces for the row pass. A program serves one
// part of the element.
//
// Modulo a Mersenne prime, moving the points of each butterfly round by SHIFT places a column takes the roots of odd
// order out of the rows' twiddles (Good and Thomas).
//
// From the prelude: GROUP_SIZE, GROUPS, LOCAL_BYTES, PLANE_START, HEIGHT, MIDDLE, LENGTH, ROW_COLUMNS, SHIFT,
// PREFETCH_BANDS; and ODD_MIDDLE, whether the way back has twiddles of its own, which divide by the odd factor.
#define BAND_ROWS (2 * TILE_PAIRS)
#define STRIDE (BAND_ROWS * LENGTH)
#define BAND_GROUPS (GROUPS / (HEIGHT / BAND_ROWS))

STATIC_ASSERT(BAND_GROUPS* GROUP_SIZE >= STRIDE && MIDDLE * BAND_ROWS * sizeof(Factor) == LOCAL_BYTES);

DEVICE uint pointOf(int i, uint column) {
  const uint point = i - column * SHIFT % MIDDLE;
  return min(point, point + MIDDLE);
}

DEVICE void middle(bool inverse, LOCAL Factor* twiddles, GLOBAL Elem* data, const GLOBAL Factor* table) {
  // Threads follow the order of the row pass's memory, so a group writes just the places that it reads.
  const uint band = groupIndex() / BAND_GROUPS;
  const uint thread = groupIndex() % BAND_GROUPS * GROUP_SIZE + threadIndex();
  const uint me = STRIDE % GROUP_SIZE ? min(thread, STRIDE - 1u) : thread;
  const uint row = me / ROW_COLUMNS % BAND_ROWS;
  const uint column = me / (BAND_ROWS * ROW_COLUMNS) * ROW_COLUMNS + me % ROW_COLUMNS;
  GLOBAL Elem* const forColumns = data + (band * BAND + place(row / 2, row % 2, column));
  GLOBAL Elem* const forRows = data + (band * BAND + me);
  stageTable(twiddles, table + ((inverse && ODD_MIDDLE ? HEIGHT : 0) + band * BAND_ROWS) * MIDDLE, MIDDLE * BAND_ROWS,
             true);

  awaitEarlierKernels();
  Elem v[MIDDLE];
  EACH(i, MIDDLE) v[i] = loadOnce(inverse ? forRows : forColumns, 0, (inverse ? i : pointOf(i, column)) * STRIDE);
  if (PREFETCH_BANDS && band + PREFETCH_BANDS < HEIGHT / BAND_ROWS)
    EACH(i, MIDDLE) prefetchSlice((GLOBAL Slice*)(forRows + (size_t)(PREFETCH_BANDS * BAND + i * STRIDE)));
  if (inverse) inverseDft(v, MIDDLE);
  awaitCopies();
  syncGroup();
  EACH(i, MIDDLE) {
    v[i] = i == 0 && !SHIFT && !(inverse && ODD_MIDDLE)
               ? reduce(v[i])
               : twiddled(v[i], twiddles[pointOf(i, column) * BAND_ROWS + row], inverse);
  }
  if (!inverse) {
    dft(v, MIDDLE);
    EACH(i, MIDDLE) v[i] = reduce(v[i]);  // the way back may follow at once
  }
  if (thread != me) return;
  EACH(i, MIDDLE) {
    storeOnce(inverse ? forColumns : forRows, 0, (inverse ? pointOf(i, column) : i) * STRIDE, v[i], false, false);
  }
}

#define MIDDLE_KERNEL(name, inverse)                                                \
  KERNEL(GROUP_SIZE) name(GLOBAL Elem* data, const GLOBAL Factor* RESTRICT table) { \
    LOCAL_ARRAY(Factor, twiddles, MIDDLE* BAND_ROWS);                               \
    middle(inverse, twiddles, data + PLANE_START, table);                           \
  }

MIDDLE_KERNEL(forwardMiddle, false)
MIDDLE_KERNEL(inverseMiddle, true)
