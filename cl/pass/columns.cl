// The column pass: finish the inverse transform of a tile, carry, and start the next forward transform.
//
// `carryColumns` does all of it, and takes its carries from a group of the same launch, which OpenCL does not promise
// to be possible. `leave`, `settle` and `enter` do the same in three launches, bit for bit and within the standard.
// They are also how a residue gets into and out of the transform.
//
// From the prelude: WANTED, with a bit for each of the two ways. The other kernels are left empty.
typedef struct {
  uint roundoff;
  uint stalled;
} Trouble;

// Tile 0 needs the carries of the last tile: ticket 0 only sends, and one ticket more does that tile again.
KERNEL(GROUP_SIZE)
carryColumns(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
             const GLOBAL Position* RESTRICT positions, const Steps steps, const Affine affine, GLOBAL Trouble* trouble,
             GLOBAL uint* boxes, GLOBAL uint* receipts, GLOBAL uint* tickets) {
  LOCAL_ARRAY(Part, shared, COLUMN_PARTS);
  if (!(WANTED & 1)) return;
  const Group group = startGroup(shared, data, twiddles, lanes);
  LOCAL uint* const drawn = (LOCAL uint*)(group.twiddles + TWIDDLES);
  if (threadIndex() == 0) *drawn = drawTicket(tickets);
  awaitCopies();
  syncGroup();
  const Mail mail = {boxes, receipts, &trouble->stalled, *drawn / TICKET_RANGE + 1};
  const uint ticket = *drawn % TICKET_RANGE, tile = ticket == TILES ? 0 : ticket;
  awaitEarlierKernels();

  Elem v[VALUES];
  inverseOuterAndMid(v, group, tile);
  Position first = firstPosition(positions + afresh(0), tile);
  const bool clear = boxesAreFree(mail, ticket);
  inverseInner(v, group);
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    long carries[INNER_RADIX];
    const uint roundoff = carryAlongRuns(v, runs, carries, first, &steps, affine.times);
    send(mail, ticket, carries, clear);
    const uint seen = trouble->roundoff;  // may be out of date: it only spares nearly every thread the atomic
    subtractBit(runs, tile, affine);

    // The columns that no carry reaches go first, which gives the sender time.
    first.fraction = afresh(first.fraction);
    EACH(column, COLUMNS) {
      if (2 * column > SPREAD) forwardInner(v, runs, column, first, &steps);
    }
    if (ticket > 0) receive(mail, ticket, carries);
    if (roundoff > seen) atomic_max(&trouble->roundoff, roundoff);
    absorb(runs, carries, first, &steps);
    EACH(column, COLUMNS) {
      if (2 * column <= SPREAD) forwardInner(v, runs, column, first, &steps);
    }
  }
  leaveInner(v, group);
  acknowledge(mail, ticket);
  forwardMidAndOuter(v, group, tile, ticket > 0);
}

KERNEL(GROUP_SIZE)
leave(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
      const GLOBAL Position* RESTRICT positions, const Steps steps, const Affine affine, GLOBAL Trouble* trouble,
      GLOBAL Run* words, GLOBAL long* allCarries) {
  LOCAL_ARRAY(Part, shared, COLUMN_PARTS);
  if (!(WANTED & 2)) return;
  const Group group = startGroup(shared, data, twiddles, lanes);
  LOCAL uint* const roundoff = (LOCAL uint*)(group.twiddles + TWIDDLES);
  if (threadIndex() == 0) *roundoff = 0;
  awaitCopies();
  syncGroup();
  const uint tile = groupIndex();
  awaitEarlierKernels();
  Elem v[VALUES];
  inverseOuterAndMid(v, group, tile);
  const Position first = firstPosition(positions + afresh(0), tile);
  inverseInner(v, group);
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    long carries[INNER_RADIX];
    atomic_max(roundoff, carryAlongRuns(v, runs, carries, first, &steps, affine.times));
    subtractBit(runs, tile, affine);
    EACH(d, INNER_RADIX) {
      words[tile * HEIGHT + rowOf(d)] = runs[d];
      allCarries[tile + 1 < TILES ? (tile + 1) * HEIGHT + rowOf(d) : (rowOf(d) + 1) % HEIGHT] = carries[d];
    }
  }
  syncGroup();
  if (threadIndex() == 0) atomic_max(&trouble->roundoff, *roundoff);
}

KERNEL(GROUP_SIZE)
settle(const GLOBAL Position* RESTRICT positions, const Steps steps, GLOBAL Run* words, const GLOBAL long* allCarries) {
  const uint tile = groupIndex();
  awaitEarlierKernels();
  if (!takesPart(INNER)) return;
  Run runs[INNER_RADIX];
  long carries[INNER_RADIX];
  EACH(d, INNER_RADIX) {
    runs[d] = words[tile * HEIGHT + rowOf(d)];
    carries[d] = allCarries[tile * HEIGHT + rowOf(d)];
  }
  absorb(runs, carries, firstPosition(positions, tile), &steps);
  EACH(d, INNER_RADIX) words[tile * HEIGHT + rowOf(d)] = runs[d];
}

KERNEL(GROUP_SIZE)
enter(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
      const GLOBAL Position* RESTRICT positions, const Steps steps, const GLOBAL Run* words) {
  LOCAL_ARRAY(Part, shared, COLUMN_PARTS);
  if (!(WANTED & 2)) return;
  const Group group = startGroup(shared, data, twiddles, lanes);
  awaitCopies();
  syncGroup();
  const uint tile = groupIndex();
  const Position first = firstPosition(positions, tile);
  awaitEarlierKernels();
  Elem v[VALUES];
  if (takesPart(INNER)) {
    Run runs[INNER_RADIX];
    EACH(d, INNER_RADIX) runs[d] = words[tile * HEIGHT + rowOf(d)];
    EACH(column, COLUMNS) forwardInner(v, runs, column, first, &steps);
  }
  leaveInner(v, group);
  forwardMidAndOuter(v, group, tile, true);
}
