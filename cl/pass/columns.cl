// The column pass: finish the inverse transform of a tile, carry, and start the next forward transform.
//
// `carryColumns` does all of it, and takes its carries from a group of the same launch, which OpenCL does not promise
// to be possible; word_columns.cl has the way round that.
//
// From the prelude: a WANT_ flag for each kernel. Those that are not wanted are left empty.
// With OWN_EXPONENTS a launch serves several tests, each with its own weights, health flags and Affine.
typedef struct {
  Affine of[OWN_EXPONENTS ? ENTRIES : 1];
} Affines;

#if OWN_EXPONENTS
typedef const GLOBAL Factor* StepsArgument;
DEVICE const LOCAL Steps* stepsOf(const StepsArgument* table, uint array, Group group) {
  LOCAL Factor* const steps = group.twiddles + TWIDDLES + 1;
  stageTable(steps, *table + array * STEPS_FACTORS, STEPS_FACTORS, false);
  return (const LOCAL Steps*)steps;
}
#else
typedef Steps StepsArgument;
DEVICE const Steps* stepsOf(const Steps* steps, uint array, Group group) { return steps; }
#endif

// With RESTRICT on `positions`, the compiler might load them several stages too early, and spill.
KERNEL(GROUP_SIZE)
carryColumns(GLOBAL Slice* arrays, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
             const GLOBAL Position* positions, const StepsArgument allSteps, const Affines affines,
             GLOBAL HealthFlags* healths, GLOBAL uint* boxes, GLOBAL uint* receipts, GLOBAL uint* tickets,
             const Batch batch) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  if (!WANT_carryColumns) return;
  const Group group = startGroup(shared, twiddles, lanes);
  const uint drawn = drawTicket(tickets, spareNumber(group), residuesOf(batch));
  const uint ticket = BATCHED ? drawn % TICKETS : drawn;
  const uint tile = tileOf(ticket);

  // Backwards, to start with what the row pass has left in the cache.
  const uint residue = BATCHED ? residuesOf(batch) - 1 - drawn / TICKETS : 0;
  GLOBAL Elem* const data = (GLOBAL Elem*)residueAt(arrays, batch, residue);
  const uint entry = OWN_EXPONENTS ? residue : 0, test = OWN_EXPONENTS ? arrayOf(batch, entry) : 0;
  const IN_STEPS Steps* const steps = stepsOf(&allSteps, test, group);
  GLOBAL HealthFlags* const health = healths + test;
  awaitTables();
  awaitEarlierKernels();

  Elem v[VALUES];
  loadAndInverse(v, group, data, tile, false);
  Position first = firstPosition(positions + test * (INNER.threads + TILES) + opaque(0), tile);
  const Mail mail = openMail(boxes, receipts, &health->stalled, residue, ticket);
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
      send(&outbox, d, carryAlongRun(v, runs, d, first, steps, affines.of[entry].times, &roundoff));
      // Two runs at a time: left free, the compiler starts so many that it runs out of registers.
      if (d % 2) first.fraction = maskAndSet(outbox.letters[d], affines.of[0].zero, first.fraction);
    }
    if (reported(roundoff) > seen) atomic_max(&health->roundoff, reported(roundoff));
    if (MAY_LEAVE_EARLY && startsChain(ticket)) return;
    subtractBit(runs, tile, affines.of[entry]);

    // The columns that no carry reaches go first, which gives the sender time.
    first.fraction = opaque(first.fraction);
    EACH(column, COLUMNS) {
      if (2 * column > SPREAD) forwardInner(v, runs, column, first, steps);
    }
    uint letters[LETTERS] = {0};
    if (!startsChain(ticket)) receive(mail, letters);
    EACH(d, INNER_RADIX) absorb(runs, d, carryIn(letters, d), first, steps);
    EACH(column, COLUMNS) {
      if (2 * column <= SPREAD) forwardInner(v, runs, column, first, steps);
    }
  } else if (MAY_LEAVE_EARLY && startsChain(ticket)) {
    return;
  }
  exchangeOutOfInner(v, group);
  if (!startsChain(ticket)) acknowledge(mail);
  forwardAndStore(v, group, data, tile, !startsChain(ticket));
}
