// A group transforms a few sequences of one length in two or three stages, one for each digit of the index.
//
// The outer stage faces global memory. In the inner one a thread holds the same points of every sequence, which the
// product and the carry need. Each stage twiddles its inputs and transforms its digit in place, so a thread writes to
// local memory just where it last read, and an exchange takes one barrier. The host decides which thread takes which
// butterfly, to avoid bank conflicts, and passes that in as `Lanes`.
//
// From the prelude: GROUP_SIZE, VALUES (a thread holds at most so many), LOCAL_ELEMS, WHOLE_EXCHANGE, SEQUENCE_STRIDE,
// TEAM (see syncTeam), and the stages OUTER, MID and INNER. MID has radix 1 where there are only two.
typedef struct {
  int radix;
  int sequences;  // how many a thread holds, one after the other
  int threads;
  int stride;    // between a butterfly's points in local memory
  int twiddles;  // distinct twiddles for each point of a butterfly
} Stage;

DEVICE Stage stage(int radix, int sequences, int threads, int stride, int twiddles) {
  const Stage s = {radix, sequences, threads, stride, twiddles};
  return s;
}

// Each holds a place in local memory in its low half and the index of a twiddle in its high half.
typedef struct ALIGNED(16) {
  uint outer, mid, inner, unused;
} Lanes;

DEVICE uint placeOf(uint lane) { return lane & 0xffff; }
DEVICE uint twiddleOf(uint lane) { return lane >> 16; }

#define NEXT_TO_INNER (MID_RADIX > 1 ? MID : OUTER)
DEVICE uint nextToInner(Lanes lanes) { return MID_RADIX > 1 ? lanes.mid : lanes.outer; }

#define LOCAL_PARTS (LOCAL_ELEMS * (WHOLE_EXCHANGE ? PARTS : 1))

DEVICE bool takesPart(Stage s) { return s.threads == GROUP_SIZE || threadIndex() < s.threads; }

// `twiddle` is that of point d, for d from 1. The inverse undoes a stage whose twiddles are the inverses of the
// conjugates of these. Its outputs are tidy, and so must its inputs be.
#define RUN_STAGE(twiddle)                                                                         \
  EACH(b, s.sequences) {                                                                           \
    Elem* const points = v + b * s.radix;                                                          \
    if (inverse) inverseDft(points, s.radix);                                                      \
    EACH(d, s.radix) points[d] = d == 0 ? tidy(points[0]) : twiddled(points[d], twiddle, inverse); \
    if (!inverse) dft(points, s.radix);                                                            \
  }

DEVICE void runStage(bool inverse, Elem* v, Stage s, const Factor* w) { RUN_STAGE(w[d]); }

// Where products are calls, no load can move past them, so each twiddle is loaded when it is due.
DEVICE void tabulatedStage(bool inverse, Elem* v, Stage s, const LOCAL Factor* table) {
#if EXACT
  if (s.radix == 8)
    EACH(b, s.sequences) callStage8(inverse, v + b * 8, table, s.twiddles);
  if (s.radix != 8) RUN_STAGE(table[d * s.twiddles])
#else
  Factor w[MAX_RADIX];
  EACH(d, s.radix - 1) w[d + 1] = table[(d + 1) * s.twiddles];
  runStage(inverse, v, s, w);
#endif
}

#define EACH_VALUE(i, s) \
  if (takesPart(s))      \
    EACH(i, s.sequences * s.radix)

DEVICE uint slot(Stage s, uint lane, int i) {
  return placeOf(lane) + i / s.radix * SEQUENCE_STRIDE + i % s.radix * s.stride;
}

DEVICE void exchangePart(Elem* v, int which, LOCAL Part* shared, Stage from, uint fromLane, Stage to, uint toLane,
                         int team) {
  EACH_VALUE(i, from) shared[slot(from, fromLane, i)] = partOf(v[i], which);
  syncTeam(team);
  EACH_VALUE(i, to) setPart(&v[i], which, shared[slot(to, toLane, i)]);
}

// Hands the values from one stage's threads to another's. Where local memory is short, they go part by part.
DEVICE void exchange(Elem* v, LOCAL Part* shared, Stage from, uint fromLane, Stage to, uint toLane, int team) {
  if (WHOLE_EXCHANGE) {
    EACH_VALUE(i, from)((LOCAL Elem*)shared)[slot(from, fromLane, i)] = v[i];
    syncTeam(team);
    EACH_VALUE(i, to) v[i] = ((LOCAL Elem*)shared)[slot(to, toLane, i)];
  } else {
    exchangePart(v, 0, shared, from, fromLane, to, toLane, team);
    syncTeam(team);
    exchangePart(v, 1, shared, from, fromLane, to, toLane, team);
    if (PARTS == 2) return;
    syncTeam(team);
    exchangePart(v, 2, shared, from, fromLane, to, toLane, team);
  }
}
