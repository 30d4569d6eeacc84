// The batch engine for residues that fit a group: one launch takes each group's residues through many products.
//
// Residues get in and out by instructions too. Those exchange the words, just after the carry, with global memory.
//
// From the prelude: GROUP_POINTS, of all the group's residues, and RUN_STRIDE, between the points of a thread.

DEVICE void moveWords(Run* runs, GLOBAL StoredRun* words, uint flags, Position first, const Steps* steps) {
  if (flags & FROM_WORDS)
    EACH(d, INNER_RADIX) runs[d] = runOf(words[d * RUN_STRIDE], d, first, steps);
  if (flags & TO_WORDS)
    EACH(d, INNER_RADIX) words[d * RUN_STRIDE] = storedRunOf(runs[d], d, first, steps);
}

KERNEL(GROUP_SIZE)
interpret(const GLOBAL Instruction* RESTRICT program, uint length, GLOBAL Elem* allSpectra, uint registers,
          GLOBAL StoredRun* words, const GLOBAL Factor* RESTRICT twiddles, const GLOBAL Lanes* RESTRICT lanes,
          const GLOBAL Seat* seats, const GLOBAL Position* positions, const Steps steps, GLOBAL HealthFlags* health) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  const Group group = startGroup(shared, twiddles, lanes[threadIndex()], seats[threadIndex()]);
  GLOBAL Elem* const spectra = allSpectra + (size_t)groupIndex() * registers * PLANE_POINTS;
  awaitEarlierKernels();

  Elem v[VALUES];
  forget(v, 0);
  int roundoff = NO_ROUNDOFF;
  for (uint at = 0; at < length; ++at) {
    if (takesPart(OUTER)) multiplyOperands(v, spectra, program[at]);
    inverseTransform(v, group);

    const Seat seat = seats[opaque(threadIndex())];
    Position first = firstPosition(positions + opaque(0), 0);
    Run runs[INNER_RADIX];
    carryRuns(v, runs, group, seat, &first, &steps, length >> 31, &roundoff);
    const uint flags = program[opaque(at)].flags;
    if (takesPart(INNER) && flags & (FROM_WORDS | TO_WORDS)) {
      Position again = first;
      again.fraction |= flags >> 31;
      moveWords(runs, words + ((size_t)groupIndex() * GROUP_POINTS + seats[opaque(threadIndex())].point), flags, again,
                &steps);
    }

    forwardTransform(v, runs, group, first, &steps);
    if (takesPart(OUTER)) storeResult(v, spectra, program[opaque(at)]);
  }
  atomic_max(&health->roundoff, reported(roundoff));
}
