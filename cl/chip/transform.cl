// The whole transform of a few residues in one group. Each is a single column of the column pass, so the inner stage
// faces the words and the outer one the spectrum.
//
// In the outer stage a thread holds the conjugate of a butterfly's mirror, then the butterfly itself. Both take the
// same twiddles, and so frequencies K and -K meet in one thread, as in the row pass.
//
// From the prelude: HALF_US, the place among the twiddles of the table of u / 2 that `untangle` needs; TURN_POINTS, the
// entries of it that a thread reads, whose quarter turns give the rest; and OVER_ODD, the place of the factor that a
// Mersenne field divides by on the way back, or 0 if there is none.
STATIC_ASSERT((EXCHANGE_SLICES + SLICES * TWIDDLES) * sizeof(Slice) == LOCAL_BYTES);

// What a thread needs to know beside its Lanes.
typedef struct ALIGNED(16) {
  uint mirrorDistance;  // in the outer stage, from the mirror's place to the butterfly's
  uint firstSender;     // the place of the point before its first one in the inner stage
  uint senders;         // run d > 0 takes its carry from `senders` + d strides
  uint point;           // its first, counted through the group's residues
} Seat;

STATIC_ASSERT(sizeof(Seat) == SIZE_Seat);

DEVICE Group startGroup(LOCAL Slice* shared, const GLOBAL Factor* twiddles, Lanes lanes, Seat seat) {
  Group group = groupIn(shared, lanes);
  group.sequenceStride = seat.mirrorDistance;
  for (uint i = threadIndex(); i < TWIDDLES; i += GROUP_SIZE) group.twiddles[i] = twiddles[i];
  syncGroup();
  return group;
}

// A thread that sits a stage out keeps its values, which would hold on to their registers all through it.
DEVICE void forget(Elem* v, int from) {
  EACH(i, VALUES)
    if (i >= from) v[i] = zero();
}

DEVICE void untanglePairs(bool inverse, Elem* v, Group group) {
  const LOCAL Elem* const halfUs = group.twiddles + (inverse ? BACKWARD_TWIDDLES : 0) + HALF_US + twiddleAt(group, 0);
  EACH(c, TURN_POINTS) {
    const Elem halfU = halfUs[c * pick(0, TWIDDLE_STEPS)];
    EACH(quarters, OUTER_RADIX / TURN_POINTS) {
      const int at = c + quarters * TURN_POINTS;
      untangle(&v[OUTER_RADIX + at], &v[at], conjugateIf(inverse, quarters ? turn(halfU) : halfU));
    }
  }
}

DEVICE void inverseTransform(Elem* v, Group group) {
  if (takesPart(OUTER)) {
    untanglePairs(true, v, group);
    tabulatedStage(true, v, group, 0, true);
    if (OVER_ODD)
      EACH(side, 2) v[side * OUTER_RADIX] = twiddled(v[side * OUTER_RADIX], group.twiddles[OVER_ODD], false);
    if (!defersHandOver(0)) handOverAt(v, group, 0);
  }
  stepOfStages(true, v, group, 1, true, 1);
  stepOfStages(true, v, group, 1, true, 2);
  exchangeIntoInner(v, group);
  if (takesPart(INNER)) inverseDft(v, INNER_RADIX);
}

// Until its receiver reads it, a carry lies in local memory in the place of the point that it came from.
DEVICE LOCAL i64* carryAt(Group group, uint place, int d) {
  return (LOCAL i64*)group.shared + (place + d * INNER.stride) * (SLICES == 4 ? 2 : SLICES);
}

// `nought` is 0, which the compiler cannot know. It makes each two runs wait for those before them, and the units be
// worked out anew after the barrier: left free, the compiler starts and keeps so many that it runs out of registers.
DEVICE void carryRuns(Elem* v, Run* runs, Group group, Seat seat, Position* first, const Steps* steps, uint nought,
                      int* roundoff) {
  if (takesPart(INNER)) {
    EACH(d, INNER_RADIX) {
      const i64 carry = carryAlongRun(v, runs, d, *first, steps, 1, roundoff);
      *carryAt(group, placeAt(group, STAGES - 1), d) = carry;
      if (d % 2) first->fraction = maskAndSet((uint)carry, nought, first->fraction);
      *roundoff = opaque(*roundoff);  // or AMD's compiler keeps all that goes into it until the product's end
    }
  }
  forget(v, 0);
  syncGroup();
  if (!takesPart(INNER)) return;
  EACH(d, INNER_RADIX) {
    const i64 carry = *carryAt(group, d ? seat.senders : seat.firstSender, d);
    if (d % 4 == 0) first->fraction = maskAndSet((uint)carry, nought, first->fraction);
    absorb(runs, d, carry, *first, steps);
  }
}

DEVICE void forwardTransform(Elem* v, const Run* runs, Group group, Position first, const Steps* steps) {
  if (takesPart(INNER)) {
    weighColumn(v, runs, 0, first, steps);
    dft(v, INNER_RADIX);
  }
  syncGroup();  // all carries have been read
  exchangeOutOfInner(v, group);
  tabulatedStages(false, v, group, -1, true);
  if (takesPart(OUTER)) untanglePairs(false, v, group);
}
