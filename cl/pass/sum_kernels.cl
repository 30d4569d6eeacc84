// The kernels of the row pass for a batch. The result of each entry goes to the entry's own array.
//
// From the prelude: EACH_PART; LOCAL_BYTES; whether there are SUMS at all; and a WANT_ flag for each kernel that is not
// left empty.

// By entry and side: arrays, and a sign that is 0 if there is no second one.
typedef struct {
  struct {
    uint first, second;
    int sign;
  } of[ENTRIES][2];
} Operands;

STATIC_ASSERT(sizeof(Operands) == SIZE_Operands);

#define PART_TABLES(i)                                                                 \
  , const GLOBAL Elem_##i *RESTRICT common##i, const GLOBAL Elem_##i *RESTRICT own##i, \
      const GLOBAL Lanes_##i *RESTRICT lanes##i, const GLOBAL uint *RESTRICT irregular##i

#define SUM(i, side)                                                \
  sumOf_##i(arrayAt(arrays, operands.of[entry][side].first + lane), \
            arrayAt(arrays, operands.of[entry][side].second + lane), SUMS ? operands.of[entry][side].sign : 0)

#define SERVE_PART(i)                                                                                               \
  if (job.part == i || i == PARTS - 1) {                                                                            \
    rowsOfSums_##i(squares, job.group, shared, arrayAt(arrays, arrayOf(batch, entry) + lane), SUM(i, 0), SUM(i, 1), \
                   common##i, own##i, lanes##i, irregular##i);                                                      \
  } else

#define SUM_KERNEL(name, ownSquares)                                                                                 \
  KERNEL(GROUP_SIZE) name(GLOBAL Slice* arrays, const Batch batch, const Operands operands EACH_PART(PART_TABLES)) { \
    LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));                                                         \
    if (!WANT_##name) return;                                                                                        \
    const bool squares = ownSquares;                                                                                 \
    const uint entry = entryOf(batch, groupIndex()), rest = roundOf(batch, groupIndex());                            \
    const uint lane = rest / RESIDUE_GROUPS;                                                                         \
    const RowJob job = rowJob(rest % RESIDUE_GROUPS);                                                                \
    EACH_PART(SERVE_PART) {}                                                                                         \
    outlastSibling(residuesOf(batch));                                                                               \
  }

SUM_KERNEL(squareSums, true)
SUM_KERNEL(multiplySums, false)
