// Which rows a group of the row pass takes. A group serves one pair of rows of one part, so the parts share neither
// registers nor local memory, and each has its own copy of rows.cl.
//
// A program has one part, or two whose groups take turns: FP32 mostly waits for memory, and a small prime for
// arithmetic. No more go together, for a kernel that outgrows 64 KiB starts with misses of the instruction cache.
//
// From the prelude: PARTS, and whether the program FOLLOWS_SIBLING.
#define RESIDUE_GROUPS (PARTS * (PAIRS + 1))

typedef struct {
  uint part, group;
} RowJob;

// The first PARTS groups are each part's one extra group. Then the parts alternate every TILE_PAIRS groups, which is a
// band, because its groups share lines of memory.
DEVICE RowJob rowJob(uint index) {
  RowJob job = {0, index};
  if (PARTS == 1) return job;
  const uint turn = index - PARTS, band = turn / TILE_PAIRS;
  job.part = index < PARTS ? index : band % PARTS;
  job.group = index < PARTS ? PAIRS : band / PARTS * TILE_PAIRS + turn % TILE_PAIRS;
  return job;
}

// Whatever comes next waits only for the last program of the pass, which must therefore not end before the others.
DEVICE void outlastSibling(uint residues) {
  if (FOLLOWS_SIBLING && groupIndex() == residues * RESIDUE_GROUPS - 1) awaitPreviousKernel();
}
