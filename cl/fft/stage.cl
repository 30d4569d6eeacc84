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

DEVICE bool takesPart(Stage s) { return s.threads == GROUP_SIZE || threadIndex() < s.threads; }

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

DEVICE void exchangeSlice(Elem* v, int which, LOCAL Slice* shared, Stage from, uint fromPlace, Stage to, uint toPlace,
                          int syncWidth) {
  if (which > 0) syncThreads(syncWidth);
  EACH_VALUE(i, from) shared[slot(from, fromPlace, i)] = sliceOf(v[i], which);
  syncThreads(syncWidth);
  EACH_VALUE(i, to) setSlice(&v[i], which, shared[slot(to, toPlace, i)]);
}

// An element of four slices goes as two twins, each to an array of its own, or neighbours would share their banks.
DEVICE void exchangeTwins(Elem* v, LOCAL Twin* shared, Stage from, uint fromPlace, Stage to, uint toPlace,
                          int syncWidth) {
  EACH_VALUE(i, from) EACH(h, 2) {
    const Twin twin = {sliceOf(v[i], 2 * h), sliceOf(v[i], 2 * h + 1)};
    shared[h * (EXCHANGE_SLICES / 4) + slot(from, fromPlace, i)] = twin;
  }
  syncThreads(syncWidth);
  EACH_VALUE(i, to) EACH(h, 2) {
    const Twin twin = shared[h * (EXCHANGE_SLICES / 4) + slot(to, toPlace, i)];
    setSlice(&v[i], 2 * h, twin.x);
    setSlice(&v[i], 2 * h + 1, twin.y);
  }
}

// Where local memory is short, the values go slice by slice.
DEVICE void exchange(Elem* v, LOCAL Slice* shared, Stage from, uint fromPlace, Stage to, uint toPlace, int syncWidth) {
  if (WHOLE_EXCHANGE && SLICES == 4) {
    exchangeTwins(v, (LOCAL Twin*)shared, from, fromPlace, to, toPlace, syncWidth);
  } else if (WHOLE_EXCHANGE) {
    EACH_VALUE(i, from)((LOCAL Elem*)shared)[slot(from, fromPlace, i)] = v[i];
    syncThreads(syncWidth);
    EACH_VALUE(i, to) v[i] = ((LOCAL Elem*)shared)[slot(to, toPlace, i)];
  } else {
    exchangeSlice(v, 0, shared, from, fromPlace, to, toPlace, syncWidth);
    if (SLICES > 1) exchangeSlice(v, 1, shared, from, fromPlace, to, toPlace, syncWidth);
    if (SLICES > 2) exchangeSlice(v, 2, shared, from, fromPlace, to, toPlace, syncWidth);
    if (SLICES > 3) exchangeSlice(v, 3, shared, from, fromPlace, to, toPlace, syncWidth);
  }
}
