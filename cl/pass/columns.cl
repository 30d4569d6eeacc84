// The column pass: finish the inverse transform of a tile, carry, and start the next forward transform.
//
// `carryColumns` does all of it, and takes its carries from a group of the same launch, which OpenCL does not promise
// to be possible. `toWords`, `applyCarries` and `fromWords` do the same in three launches, bit for bit and within the
// standard. They are also how a residue gets into and out of the transform.
//
// From the prelude: a WANT_ flag for each kernel. Those that are not wanted are left empty.
typedef struct {
  uint roundoff;
  uint stalled;
} HealthFlags;

STATIC_ASSERT(sizeof(HealthFlags) == SIZE_HealthFlags && LIES_AT(HealthFlags, stalled, AT_HealthFlags_stalled));

KERNEL(GROUP_SIZE)
carryColumns(GLOBAL Elem* data, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
             const GLOBAL Position* RESTRICT positions, const Steps steps, const Affine affine,
             GLOBAL HealthFlags* health, GLOBAL uint* boxes, GLOBAL uint* receipts, GLOBAL uint* tickets) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  if (!WANT_carryColumns) return;
  const Group group = startGroup(shared, twiddles, lanes);
  const uint ticket = drawTicket(tickets, spareNumber(group));
  const uint tile = tileOf(ticket);
  awaitEarlierKernels();

  Elem v[VALUES];
  loadAndInverse(v, group, data, tile, false);
  Position first = firstPosition(positions + opaque(0), tile);
  const Mail mail = openMail(boxes, receipts, &health->stalled, ticket);
  const bool clear = boxesAreFree(mail);
  const uint seen = health->roundoff;  // may be out of date: it only spares nearly every thread the atomic
  inverseInner(v, group);
  if (startsChain(ticket)) acknowledge(mail);

  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    int roundoff = NO_ROUNDOFF;
    Outbox outbox;
    awaitBoxes(mail, clear, &outbox);
    EACH(d, INNER_RADIX) {
      send(&outbox, d, carryAlongRun(v, runs, d, first, &steps, affine.times, &roundoff));
      // Two runs at a time: left free, the compiler starts so many that it runs out of registers.
      if (d % 2) first.fraction = maskAndSet(outbox.letters[d], affine.zero, first.fraction);
    }
    if (reported(roundoff) > seen) atomic_max(&health->roundoff, reported(roundoff));
    if (MAY_LEAVE_EARLY && startsChain(ticket)) return;
    subtractBit(runs, tile, affine);

    // The columns that no carry reaches go first, which gives the sender time.
    first.fraction = opaque(first.fraction);
    EACH(column, COLUMNS) {
      if (2 * column > SPREAD) forwardInner(v, runs, column, first, &steps);
    }
    uint letters[LETTERS] = {0};
    if (!startsChain(ticket)) receive(mail, letters);
    EACH(d, INNER_RADIX) absorb(runs, d, carryIn(letters, d), first, &steps);
    EACH(column, COLUMNS) {
      if (2 * column <= SPREAD) forwardInner(v, runs, column, first, &steps);
    }
  } else if (MAY_LEAVE_EARLY && startsChain(ticket)) {
    return;
  }
  exchangeOutOfInner(v, group);
  if (!startsChain(ticket)) acknowledge(mail);
  forwardAndStore(v, group, data, tile, !startsChain(ticket));
}

KERNEL(GROUP_SIZE)
toWords(GLOBAL Elem* data, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
        const GLOBAL Position* RESTRICT positions, const Steps steps, const Affine affine, GLOBAL HealthFlags* health,
        GLOBAL StoredRun* words, GLOBAL i64* allCarries) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  if (!WANT_toWords) return;
  const Group group = startGroup(shared, twiddles, lanes);
  LOCAL uint* const roundoff = spareNumber(group);
  if (threadIndex() == 0) *roundoff = 0;
  const uint tile = groupIndex();
  awaitEarlierKernels();
  Elem v[VALUES];
  loadAndInverse(v, group, data, tile, true);
  const Position first = firstPosition(positions + opaque(0), tile);
  inverseInner(v, group);
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    int own = NO_ROUNDOFF;
    EACH(d, INNER_RADIX) {
      allCarries[tile + 1 < TILES ? (tile + 1) * HEIGHT + rowOf(d) : (rowOf(d) + 1) % HEIGHT] =
          carryAlongRun(v, runs, d, first, &steps, affine.times, &own);
    }
    atomic_max(roundoff, reported(own));
    subtractBit(runs, tile, affine);
    EACH(d, INNER_RADIX) storeRun(words + tile * HEIGHT, runs, d, first, &steps);
  }
  syncGroup();
  if (threadIndex() == 0) atomic_max(&health->roundoff, *roundoff);
}

KERNEL(GROUP_SIZE)
applyCarries(const GLOBAL Position* RESTRICT positions, const Steps steps, GLOBAL StoredRun* words,
             const GLOBAL i64* allCarries) {
  if (!WANT_applyCarries) return;
  const uint tile = groupIndex();
  awaitEarlierKernels();
  if (!takesPart(INNER)) return;
  Run runs[INNER_RADIX];
  const Position first = firstPosition(positions, tile);
  EACH(d, INNER_RADIX) {
    loadRun(runs, words + tile * HEIGHT, d, first, &steps);
    absorb(runs, d, allCarries[tile * HEIGHT + rowOf(d)], first, &steps);
  }
  EACH(d, INNER_RADIX) storeRun(words + tile * HEIGHT, runs, d, first, &steps);
}

KERNEL(GROUP_SIZE)
fromWords(GLOBAL Elem* data, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
          const GLOBAL Position* RESTRICT positions, const Steps steps, const GLOBAL StoredRun* words) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  if (!WANT_fromWords) return;
  const Group group = startGroup(shared, twiddles, lanes);
  awaitCopies();
  syncGroup();
  const uint tile = groupIndex();
  const Position first = firstPosition(positions, tile);
  awaitEarlierKernels();
  Elem v[VALUES];
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    EACH(d, INNER_RADIX) loadRun(runs, words + tile * HEIGHT, d, first, &steps);
    EACH(column, COLUMNS) forwardInner(v, runs, column, first, &steps);
  }
  exchangeOutOfInner(v, group);
  forwardAndStore(v, group, data, tile, true);
}
