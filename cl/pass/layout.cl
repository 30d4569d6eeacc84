// Where the matrix of the transform lies in memory. Both passes work on it in place, and every plane is alike.
//
// The column pass stores the row of frequency k beside the conjugate of row -k, as the two sides of a pair. A piece
// holds COLUMNS columns of both sides, which is what a column group and a row group have in common; a middle pass may
// give the rows a larger COLUMNS. The pieces of TILE_PAIRS pairs follow each other. Those pairs are a band.
//
// From the prelude: WIDTH, COLUMNS, TILE_PAIRS, and KEEP: the sixteenths of the array that stay in the cache.
#define BAND (2 * WIDTH * TILE_PAIRS)

DEVICE uint place(uint pair, uint side, uint column) {
  return pair / TILE_PAIRS * BAND + column / COLUMNS * (2 * COLUMNS * TILE_PAIRS) + pair % TILE_PAIRS * (2 * COLUMNS) +
         side * COLUMNS + column % COLUMNS;
}

// Point d of a butterfly. The first points are those that the next pass reads first, so they are the ones kept.
DEVICE void storeData(GLOBAL Elem* data, uint first, size_t stride, Elem value, int d, int radix) {
  storeOnce(data, first, d * stride, value, KEEP < 16, 16 * d + 8 <= KEEP * radix);
}

// Twiddles are copied to local memory, because the data that stream through L1 would evict them from there. `aligned`
// says that both tables start on 16 bytes.
DEVICE void stageTable(LOCAL Factor* to, const GLOBAL Factor* from, int count, bool aligned) {
  const int twins = aligned || SLICES == 2 ? count * SLICES / 2 : 0, slices = count * SLICES;
  EACH(i, (twins + GROUP_SIZE - 1) / GROUP_SIZE) {
    const uint at = i * GROUP_SIZE + threadIndex();
    if (at < twins) copyTwinLater((LOCAL Twin*)to + at, (const GLOBAL Twin*)from + at, true);
  }
  EACH(i, (slices - 2 * twins + GROUP_SIZE - 1) / GROUP_SIZE) {
    const uint at = 2 * twins + i * GROUP_SIZE + threadIndex();
    if (at < slices) copySliceLater((LOCAL Slice*)to + at, (const GLOBAL Slice*)from + at);
  }
}
