// One stage of a transform that a group shares: twiddles, a DFT of one digit of the index, and the exchange that
// hands the values to the next stage's threads.
//
// A stage works in place, so a thread writes to local memory just where it last read, and an exchange takes one
// barrier.
//
// From the prelude: GROUP_SIZE, WHOLE_EXCHANGE, EXCHANGE_SLICES and SEQUENCE_STRIDE.
typedef struct {
  int radix;
  int sequences;  // how many a thread holds, one after the other; they take the same twiddles
  int threads;
  int stride;  // between a butterfly's points in local memory
  uint sequenceStride;
} Stage;

DEVICE Stage stage(int radix, int sequences, int threads, int stride) {
  const Stage s = {radix, sequences, threads, stride, SEQUENCE_STRIDE};
  return s;
}

// As a function, this keeps NVIDIA's compiler from merging a stage's branch with those of its exchanges.
#define takesPart(s) ((s).threads == GROUP_SIZE || threadIndex() < (s).threads)

// w[d] is the twiddle of point d, for d from 1. The inverse undoes a stage whose twiddles are the inverses of the
// conjugates of these. It takes and gives reduced elements, and the forward stage loose ones.
DEVICE void runStage(bool inverse, Elem* v, Stage s, const Factor* w) {
  EACH(b, s.sequences) {
    Elem* const points = v + b * s.radix;
    if (inverse) inverseDft(points, s.radix);
    EACH(d, s.radix) points[d] = d == 0 ? reduce(points[0]) : twiddled(points[d], w[d], inverse);
    if (!inverse) dft(points, s.radix);
  }
}

#define EACH_VALUE(i, s) \
  if (takesPart(s))      \
    EACH(i, s.sequences * s.radix)

// Where value i of a thread lies in local memory, if its first lies at `place`.
DEVICE uint slot(Stage s, uint place, int i) { return place + i / s.radix * s.sequenceStride + i % s.radix * s.stride; }

// An element of four slices goes as two twins, each to an array of its own, or neighbours would share their banks.
DEVICE LOCAL Twin* twinAt(LOCAL Slice* shared, uint at, int which) {
  return (LOCAL Twin*)shared + (which * (EXCHANGE_SLICES / 4) + at);
}

// An exchange has three steps. The first and the last are for the threads that take part in their stage, and so can
// share its branch and mix with its arithmetic. Where local memory is short the values go slice by slice: handOver
// then writes the first, and takeOver reads the last.
DEVICE void handOver(const Elem* v, LOCAL Slice* shared, Stage from, uint place) {
  EACH(i, from.sequences * from.radix) {
    const uint at = slot(from, place, i);
    if (!WHOLE_EXCHANGE) shared[at] = sliceOf(v[i], 0);
    if (WHOLE_EXCHANGE && SLICES < 4) ((LOCAL Elem*)shared)[at] = v[i];
    EACH(h, WHOLE_EXCHANGE && SLICES == 4 ? 2 : 0) {
      const Twin twin = {sliceOf(v[i], 2 * h), sliceOf(v[i], 2 * h + 1)};
      *twinAt(shared, at, h) = twin;
    }
  }
}

DEVICE void turnToSlice(int which, Elem* v, LOCAL Slice* shared, Stage from, uint fromPlace, Stage to, uint toPlace,
                        int syncWidth) {
  if (WHOLE_EXCHANGE || which >= SLICES) return;
  EACH_VALUE(i, to) setSlice(&v[i], which - 1, shared[slot(to, toPlace, i)]);
  syncThreads(syncWidth);
  EACH_VALUE(i, from) shared[slot(from, fromPlace, i)] = sliceOf(v[i], which);
  syncThreads(syncWidth);
}

DEVICE void passOn(Elem* v, LOCAL Slice* shared, Stage from, uint fromPlace, Stage to, uint toPlace, int syncWidth) {
  syncThreads(syncWidth);
  turnToSlice(1, v, shared, from, fromPlace, to, toPlace, syncWidth);
  turnToSlice(2, v, shared, from, fromPlace, to, toPlace, syncWidth);
  turnToSlice(3, v, shared, from, fromPlace, to, toPlace, syncWidth);
}

DEVICE void takeOver(Elem* v, LOCAL Slice* shared, Stage to, uint place) {
  EACH(i, to.sequences * to.radix) {
    const uint at = slot(to, place, i);
    if (!WHOLE_EXCHANGE) setSlice(&v[i], SLICES - 1, shared[at]);
    if (WHOLE_EXCHANGE && SLICES < 4) v[i] = ((LOCAL Elem*)shared)[at];
    EACH(h, WHOLE_EXCHANGE && SLICES == 4 ? 2 : 0) {
      const Twin twin = *twinAt(shared, at, h);
      setSlice(&v[i], 2 * h, twin.x);
      setSlice(&v[i], 2 * h + 1, twin.y);
    }
  }
}

DEVICE void exchange(Elem* v, LOCAL Slice* shared, Stage from, uint fromPlace, Stage to, uint toPlace, int syncWidth) {
  if (takesPart(from)) handOver(v, shared, from, fromPlace);
  passOn(v, shared, from, fromPlace, to, toPlace, syncWidth);
  if (takesPart(to)) takeOver(v, shared, to, toPlace);
}
