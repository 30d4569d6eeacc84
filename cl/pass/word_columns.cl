// The column pass in three launches, by way of the words: bit for bit what `carryColumns` does, and within the
// standard. This is also how a residue gets into and out of the transform.
//
// The words and the carries of a launch's residues follow each other.
DEVICE uint ownResidue(void) { return BATCHED ? groupIndex() / TILES : 0; }
DEVICE uint ownTile(void) { return groupIndex() - ownResidue() * TILES; }

KERNEL(GROUP_SIZE)
toWords(GLOBAL Slice* arrays, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
        const GLOBAL Position* RESTRICT positions, const Steps steps, const Affine affine, GLOBAL HealthFlags* health,
        GLOBAL StoredRun* words, GLOBAL i64* allCarries, const Batch batch) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  if (!WANT_toWords) return;
  const Group group = startGroup(shared, twiddles, lanes);
  LOCAL uint* const roundoff = spareNumber(group);
  if (threadIndex() == 0) *roundoff = 0;
  const uint tile = ownTile();
  awaitTables();
  awaitEarlierKernels();
  Elem v[VALUES];
  loadAndInverse(v, group, (GLOBAL Elem*)residueAt(arrays, batch, ownResidue()), tile, true);
  const Position first = firstPosition(positions + opaque(0), tile);
  inverseInner(v, group);
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    int own = NO_ROUNDOFF;
    EACH(d, INNER_RADIX) {
      allCarries[ownResidue() * TILES * HEIGHT +
                 (tile + 1 < TILES ? (tile + 1) * HEIGHT + rowOf(d) : (rowOf(d) + 1) % HEIGHT)] =
          carryAlongRun(v, runs, d, first, &steps, affine.times, &own);
      if (!NVIDIA_ARCH) own = opaque(own);  // or AMD's compiler holds the round-off of all runs at once
    }
    atomic_max(roundoff, reported(own));
    subtractBit(runs, tile, affine);
    EACH(d, INNER_RADIX) storeRun(words + groupIndex() * HEIGHT, runs, d, first, &steps);
  }
  syncGroup();
  if (threadIndex() == 0) atomic_max(&health->roundoff, *roundoff);
}

KERNEL(GROUP_SIZE)
applyCarries(const GLOBAL Position* RESTRICT positions, const Steps steps, GLOBAL StoredRun* words,
             const GLOBAL i64* allCarries) {
  if (!WANT_applyCarries) return;
  const uint tile = ownTile();
  awaitEarlierKernels();
  if (!takesPart(INNER)) return;
  Run runs[INNER_RADIX];
  const Position first = firstPosition(positions, tile);
  EACH(d, INNER_RADIX) {
    loadRun(runs, words + groupIndex() * HEIGHT, d, first, &steps);
    absorb(runs, d, allCarries[groupIndex() * HEIGHT + rowOf(d)], first, &steps);
  }
  EACH(d, INNER_RADIX) storeRun(words + groupIndex() * HEIGHT, runs, d, first, &steps);
}

KERNEL(GROUP_SIZE)
fromWords(GLOBAL Slice* arrays, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
          const GLOBAL Position* RESTRICT positions, const Steps steps, const GLOBAL StoredRun* words,
          const Batch batch) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  if (!WANT_fromWords) return;
  const Group group = startGroup(shared, twiddles, lanes);
  awaitTables();
  const uint tile = ownTile();
  const Position first = firstPosition(positions, tile);
  awaitEarlierKernels();
  Elem v[VALUES];
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    EACH(d, INNER_RADIX) loadRun(runs, words + groupIndex() * HEIGHT, d, first, &steps);
    EACH(column, COLUMNS) forwardInner(v, runs, column, first, &steps);
  }
  exchangeOutOfInner(v, group);
  forwardAndStore(v, group, (GLOBAL Elem*)residueAt(arrays, batch, ownResidue()), tile, true);
}
