// The kernels of the row pass for a single residue.
//
// From the prelude: EACH_PART; LOCAL_BYTES; and a WANT_ flag for each kernel that is not left empty.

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
    const RowJob job = rowJob(groupIndex());                               \
    EACH_PART(SERVE_PART) {}                                               \
    outlastSibling(1);                                                     \
  }

ROW_KERNEL(squareRows, SQUARES)
ROW_KERNEL(multiplyRows, MULTIPLIES)
ROW_KERNEL(multiplyRowsByDifference, MULTIPLIES | SUBTRACTS)
ROW_KERNEL(transformRows, STORES)
ROW_KERNEL(untransformRows, LOADS)
ROW_KERNEL(transformAndMultiplyRows, STORES | MULTIPLIES)
