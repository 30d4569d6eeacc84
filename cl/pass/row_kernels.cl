// The kernels of the row pass. A group serves one pair of rows of one part, so the parts share neither registers nor
// local memory, and each has its own copy of rows.cl.
//
// A program has one part, or two whose groups take turns: FP32 mostly waits for memory, and a small prime for
// arithmetic. No more go together, for a kernel that outgrows 64 KiB starts with misses of the instruction cache.
//
// From the prelude: PARTS and EACH_PART; LOCAL_BYTES; whether the program FOLLOWS_SIBLING; and a WANT_ flag for each
// kernel that is not left empty.
typedef struct {
  uint part, group;
} RowJob;

// The turns are bands, whose groups share lines of memory. Each part's one extra group comes first.
DEVICE RowJob rowJob(void) {
  RowJob job = {0, groupIndex()};
  if (PARTS == 1) return job;
  const uint turn = groupIndex() - PARTS, band = turn / TILE_PAIRS;
  job.part = groupIndex() < PARTS ? groupIndex() : band % PARTS;
  job.group = groupIndex() < PARTS ? PAIRS : band / PARTS * TILE_PAIRS + turn % TILE_PAIRS;
  return job;
}

// Whatever comes next waits only for the last program of the pass, which must therefore not end before the others.
DEVICE void outlastSibling(void) {
  if (FOLLOWS_SIBLING && groupIndex() == PARTS * (PAIRS + 1) - 1) awaitPreviousKernel();
}

// A spectrum is given as a slab, an offset and the stride between the groups' pieces.
#define PART_PARAMETERS(i)                                                                          \
  , const GLOBAL Elem_##i *RESTRICT common##i, const GLOBAL Elem_##i *RESTRICT own##i,              \
      const GLOBAL Lanes_##i *RESTRICT lanes##i, const GLOBAL uint *RESTRICT irregular##i,          \
      const GLOBAL Elem_##i *slab##i, u64 offset##i, uint stride##i, GLOBAL Elem_##i *otherSlab##i, \
      u64 otherOffset##i, uint otherStride##i

#define SERVE_PART(i)                                                                                \
  if (job.part == i || i == PARTS - 1) {                                                             \
    const uint group = rowGroup_##i(job.group);                                                      \
    rows_##i(mode, group, shared, (GLOBAL Elem_##i*)data, common##i, own##i, lanes##i, irregular##i, \
             slab##i + offset##i + (u64)group * stride##i,                                           \
             otherSlab##i + otherOffset##i + (u64)group * otherStride##i);                           \
  } else

// All kernels take the same arguments and ignore those they do not need.
#define ROW_KERNEL(name, ownMode)                                          \
  KERNEL(GROUP_SIZE) name(GLOBAL Slice* data EACH_PART(PART_PARAMETERS)) { \
    LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));               \
    if (!WANT_##name) return;                                              \
    const int mode = ownMode;                                              \
    const RowJob job = rowJob();                                           \
    EACH_PART(SERVE_PART) {}                                               \
    outlastSibling();                                                      \
  }

ROW_KERNEL(squareRows, SQUARES)
ROW_KERNEL(multiplyRows, MULTIPLIES)
ROW_KERNEL(multiplyRowsByDifference, MULTIPLIES | SUBTRACTS)
ROW_KERNEL(transformRows, STORES)
ROW_KERNEL(untransformRows, LOADS)
ROW_KERNEL(transformAndMultiplyRows, STORES | MULTIPLIES)
