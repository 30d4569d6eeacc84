// Kernels that each keep one part of a card busy, so that their time tells its rate. Their results mean nothing.
//
// From the prelude: GROUP_SIZE; PIECES, the 16-byte pieces that a thread moves; CHAINS and STEPS, whose product is the
// operations of one round; and Real, which is float or double.
typedef struct ALIGNED(16) {
  uint part[4];
} Piece;

// Reads and writes an array of `blocks` blocks in place, as a pass does. With more groups it goes round again.
KERNEL(GROUP_SIZE) sweep(GLOBAL Piece* array, const uint blocks) {
  GLOBAL Piece* const first = array + ((size_t)(groupIndex() % blocks) * (PIECES * GROUP_SIZE) + threadIndex());
  awaitEarlierKernels();
  Piece pieces[PIECES];
  EACH(i, PIECES) pieces[i] = first[i * GROUP_SIZE];
  EACH(i, PIECES) {
    EACH(j, 4) pieces[i].part[j] += threadIndex();
    first[i * GROUP_SIZE] = pieces[i];
  }
}

// The chains are independent, so no operation waits for another. No compiler can drop them: it does not know `seed`,
// nor that the store never happens.
KERNEL(GROUP_SIZE) multiplyAdd(GLOBAL uint* out, const uint rounds, const uint seed) {
  const Real factor = (Real)1 / (Real)seed;
  awaitEarlierKernels();
  Real x[CHAINS];
  EACH(i, CHAINS) x[i] = (Real)(threadIndex() + i);
  for (uint round = 0; round < rounds; ++round) {
    EACH(step, STEPS)
      EACH(i, CHAINS) x[i] = fma(x[i], factor, factor);
  }
  Real sum = 0;
  EACH(i, CHAINS) sum += x[i];
  if (sum < 0) *out = 1;
}

KERNEL(GROUP_SIZE) multiplyWide(GLOBAL uint* out, const uint rounds, const uint seed) {
  awaitEarlierKernels();
  u64 x[CHAINS];
  EACH(i, CHAINS) x[i] = threadIndex() + i;
  for (uint round = 0; round < rounds; ++round) {
    EACH(step, STEPS)
      EACH(i, CHAINS) x[i] += (u64)(uint)x[(i + CHAINS / 2) % CHAINS] * seed;
  }
  u64 sum = 0;
  EACH(i, CHAINS) sum ^= x[i];
  if (sum == seed) *out = 1;
}
