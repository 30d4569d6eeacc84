// Balanced words and their carries.
//
// A column group owns a tile of COLUMNS columns: in each row, a run of consecutive words. It carries along each run,
// and the carry out of a run is absorbed by the first words of the next tile's run.
//
// From the prelude: TILES, OWN_EXPONENTS, and SPREAD: the words that are normalised when a carry arrives.
#define RUN (2 * COLUMNS)

typedef struct ALIGNED(sizeof(Word) * RUN) {
  Word word[RUN];
} StoredRun;

typedef struct {
  Digit digit[RUN];
} Run;

// A word's fraction (see weights/fp64_words.cl) is in units of 2^-31, rounded up so that sums wrap just when they
// should.
typedef struct ALIGNED(16) {
  Weight weight;
  uint fraction;
} Position;

// A thread's words, relative to its first. This is all that the kernels know of the exponent, and it comes in as an
// argument, so that one build serves all exponents of a length.
typedef struct {
  Weight weight[INNER_RADIX][RUN];
  u64 start[INNER_RADIX][RUN + 1];  // for unitOf
} Steps;

// Where the residues of a batch differ in their exponents, a group copies its own steps to local memory.
#if OWN_EXPONENTS
#define IN_STEPS LOCAL
#else
#define IN_STEPS
#endif

typedef struct {
  Multiplier times;
  uint minusTile, minusRow, minusWord;  // where to subtract; no tile matches if there is nothing
  uint zero;                            // unknown to the compiler: it makes runs wait for each other
  Carry subtrahend;
} Affine;

// The host writes these three, and the prelude says how it lays them out.
STATIC_ASSERT(sizeof(Position) == SIZE_Position && LIES_AT(Position, fraction, AT_Position_fraction));
STATIC_ASSERT(sizeof(Steps) == SIZE_Steps && LIES_AT(Steps, start, AT_Steps_start));
STATIC_ASSERT(sizeof(Affine) == SIZE_Affine && LIES_AT(Affine, minusTile, AT_Affine_minusTile) &&
              LIES_AT(Affine, minusRow, AT_Affine_minusRow) && LIES_AT(Affine, minusWord, AT_Affine_minusWord) &&
              LIES_AT(Affine, zero, AT_Affine_zero) && LIES_AT(Affine, subtrahend, AT_Affine_subtrahend));

// Word j starts at bit ceil(j p / n), and its fraction is what that ceiling adds. The table has the start of word e of
// run d as if the thread's first word were word 0. Where the two fractions add up to 1 or more, the two ceilings have
// added a whole bit too much, and the word starts one bit sooner than the table says.
DEVICE Unit unitAt(Position first, const IN_STEPS Steps* steps, int d, int e) {
  return unitOf(steps->start[d][e], first.fraction);
}

// Of this thread's first word in a tile.
DEVICE Position firstPosition(const GLOBAL Position* positions, uint tile) {
  const Position ofTile = positions[INNER.threads + tile], ofThread = positions[min(threadIndex(), INNER.threads - 1u)];
  const uint sum = ofThread.fraction + ofTile.fraction;
  const Position first = {combine(ofThread.weight, ofTile.weight, sum >> 31), sum & 0x7fffffff};
  return first;
}

// Run d of a thread lies in this row.
DEVICE uint rowOf(int d) { return d * INNER.threads + threadIndex(); }

// Returns the carry out of run d. `roundoff` starts as NO_ROUNDOFF.
DEVICE i64 carryAlongRun(const Elem* v, Run* runs, int d, Position first, const IN_STEPS Steps* steps, Multiplier times,
                         int* roundoff) {
  Carry carry = 0;
  EACH(e, RUN) {
    carry =
        unweigh(realOf(v[e / 2 * INNER_RADIX + d], e % 2), first.weight, steps->weight[d][e],
                unitAt(first, steps, d, e), unitAt(first, steps, d, e + 1), times, carry, &runs[d].digit[e], roundoff);
  }
  return toInteger(carry, unitAt(first, steps, d, RUN));
}

typedef struct {
  uint roundoff;
  uint stalled;
} HealthFlags;

STATIC_ASSERT(sizeof(HealthFlags) == SIZE_HealthFlags && LIES_AT(HealthFlags, stalled, AT_HealthFlags_stalled));

DEVICE uint reported(int roundoff) { return (uint)roundoff - (uint)NO_ROUNDOFF; }

DEVICE void subtractBit(Run* runs, uint tile, Affine affine) {
  if (tile != affine.minusTile) return;
  EACH(d, INNER_RADIX) {
    EACH(e, RUN) {
      if (opaque(rowOf(d)) == affine.minusRow && e == affine.minusWord) runs[d].digit[e] -= affine.subtrahend;
    }
  }
}

// Normalises SPREAD words. The next takes what is left of the carry as it is, which the planner keeps small.
DEVICE void absorb(Run* runs, int d, i64 arrived, Position first, const IN_STEPS Steps* steps) {
  Carry carry = fromInteger(arrived, unitAt(first, steps, d, 0));
  EACH(e, SPREAD) {
    carry = (Digit)split(carry + runs[d].digit[e], unitAt(first, steps, d, e), unitAt(first, steps, d, e + 1),
                         &runs[d].digit[e]);
  }
  runs[d].digit[SPREAD] += (Digit)carry;
}

DEVICE void weighColumn(Elem* v, const Run* runs, int column, Position first, const IN_STEPS Steps* steps) {
  EACH(d, INNER_RADIX) {
    Real parts[2];
    EACH(h, 2) {
      const int e = 2 * column + h;
      parts[h] = weigh(runs[d].digit[e], first.weight, steps->weight[d][e], unitAt(first, steps, d, e));
    }
    v[column * INNER_RADIX + d] = elem(parts[0], parts[1]);
  }
}

DEVICE StoredRun storedRunOf(Run run, int d, Position first, const IN_STEPS Steps* steps) {
  StoredRun stored;
  EACH(e, RUN) stored.word[e] = (Word)toInteger(run.digit[e], unitAt(first, steps, d, e));
  return stored;
}

DEVICE Run runOf(StoredRun stored, int d, Position first, const IN_STEPS Steps* steps) {
  Run run;
  EACH(e, RUN) run.digit[e] = (Digit)fromInteger(stored.word[e], unitAt(first, steps, d, e));
  return run;
}

// `words` is that of the tile.
DEVICE void storeRun(GLOBAL StoredRun* words, const Run* runs, int d, Position first, const IN_STEPS Steps* steps) {
  words[rowOf(d)] = storedRunOf(runs[d], d, first, steps);
}

DEVICE void loadRun(Run* runs, const GLOBAL StoredRun* words, int d, Position first, const IN_STEPS Steps* steps) {
  runs[d] = runOf(words[rowOf(d)], d, first, steps);
}
