// Where the matrix of the transform lies in memory. Both passes work on it in place.
//
// The column pass stores the row of frequency k beside the conjugate of row -k, as the two sides of a pair. A piece
// holds COLUMNS columns of both sides, which is what one group of each pass have in common, and the pieces of
// TILE_PAIRS pairs follow each other.
//
// From the prelude: WIDTH, COLUMNS, TILE_PAIRS, and KEEP: the sixteenths of the array that stay in the cache.
DEVICE uint place(uint pair, uint side, uint column) {
  return pair / TILE_PAIRS * (2 * WIDTH * TILE_PAIRS) + column / COLUMNS * (2 * COLUMNS * TILE_PAIRS) +
         pair % TILE_PAIRS * (2 * COLUMNS) + side * COLUMNS + column % COLUMNS;
}

// Point d of a butterfly. The first points are those that the next pass reads first, so they are the ones kept.
DEVICE void storeData(GLOBAL Elem* at, Elem value, int d, int radix) {
  storeOnce(at, value, KEEP < 16, 16 * d + 8 <= KEEP * radix);
}
