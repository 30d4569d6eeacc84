// One more stage of the row transform, through global memory, for rows that are too long for a group. It cuts each
// row into MIDDLE rows of LENGTH points, and on the way widens the pieces for the row pass. The two fields of a pair go
// to different groups, which so need fewer registers.
//
// In an integer transform, moving the points of each butterfly round by SHIFT places a column takes the roots of odd
// order out of the rows' twiddles (Good and Thomas).
//
// From the prelude: GROUP_SIZE, HEIGHT, MIDDLE, LENGTH, ROW_COLUMNS, SHIFT; AHEAD, by how many bands the cache is
// filled in advance; and ODD_MIDDLE, whether the way back has twiddles of its own, which divide by the odd factor.
#define FIELDS (PARTS - 1)
#define BAND_ROWS (2 * TILE_PAIRS)
#define STRIDE (BAND_ROWS * LENGTH)
#define BAND_GROUPS ((STRIDE + GROUP_SIZE - 1) / GROUP_SIZE)

DEVICE uint pointOf(int i, uint column) {
  const uint point = i - column * SHIFT % MIDDLE;
  return min(point, point + MIDDLE);
}

DEVICE void middle(bool inverse, int field, LOCAL Factor* twiddles, GLOBAL Elem* data, const GLOBAL Factor* table) {
  // Threads follow the order of the row pass's memory, so a group writes just the places that it reads.
  const uint band = groupIndex() / FIELDS / BAND_GROUPS;
  const uint thread = groupIndex() / FIELDS % BAND_GROUPS * GROUP_SIZE + threadIndex();
  const uint me = STRIDE % GROUP_SIZE ? min(thread, STRIDE - 1u) : thread;
  const uint row = me / ROW_COLUMNS % BAND_ROWS;
  const uint column = me / (BAND_ROWS * ROW_COLUMNS) * ROW_COLUMNS + me % ROW_COLUMNS;
  GLOBAL Elem* const forColumns = data + (band * BAND + place(row / 2, row % 2, column));
  GLOBAL Elem* const forRows = data + (band * BAND + me);
  stageTable(twiddles, table + ((inverse && ODD_MIDDLE ? HEIGHT : 0) + band * BAND_ROWS) * MIDDLE, MIDDLE * BAND_ROWS,
             true);

  awaitEarlierKernels();
  Elem v[MIDDLE];
  EACH(i, MIDDLE) v[i] = loadField(inverse ? forRows : forColumns, (inverse ? i : pointOf(i, column)) * STRIDE, field);
  if (AHEAD && band + AHEAD < HEIGHT / BAND_ROWS)
    EACH(i, MIDDLE) prefetchField(forRows, AHEAD * BAND + i * STRIDE, field);
  if (inverse) inverseDft(v, MIDDLE);
  awaitCopies();
  syncGroup();
  EACH(i, MIDDLE) {
    v[i] = i == 0 && !SHIFT && !(inverse && ODD_MIDDLE)
               ? tidy(v[i])
               : twiddled(v[i], twiddles[pointOf(i, column) * BAND_ROWS + row], inverse);
  }
  if (!inverse) {
    dft(v, MIDDLE);
    EACH(i, MIDDLE) v[i] = tidy(v[i]);  // the way back may follow at once
  }
  if (thread != me) return;
  EACH(i, MIDDLE) {
    storeField(inverse ? forColumns : forRows, (inverse ? pointOf(i, column) : i) * STRIDE, v[i], field, false, false);
  }
}

#define MIDDLE_KERNEL(name, inverse)                                                \
  KERNEL(GROUP_SIZE) name(GLOBAL Elem* data, const GLOBAL Factor* RESTRICT table) { \
    LOCAL_ARRAY(Factor, twiddles, MIDDLE* BAND_ROWS);                               \
    if (groupIndex() % FIELDS == 0) {                                               \
      middle(inverse, TWINS, twiddles, data, table);                                \
    } else {                                                                        \
      middle(inverse, THIRDS, twiddles, data, table);                               \
    }                                                                               \
  }

MIDDLE_KERNEL(forwardMiddle, false)
MIDDLE_KERNEL(inverseMiddle, true)
