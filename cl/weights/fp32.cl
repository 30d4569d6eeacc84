// Weights of the FP32 part. `down` also divides by the product of the exact parts' moduli.
//
// From the prelude: DROPPED_BITS, which a long word loses here. `down` makes up for them.
typedef struct {
  float up, down;
} Weight;

DEVICE float timesPowerOfTwo(float x, int exponent) { return as_float(as_int(x) + exponent * 0x800000); }

DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {timesPowerOfTwo(a.up * b.up, -wrap), timesPowerOfTwo(a.down * b.down, wrap)};
  return product;
}

DEVICE Real weighed(Word digit, Weight a, Weight b, int wrap) {
  return (float)(int)(digit >> DROPPED_BITS) * timesPowerOfTwo(a.up * b.up, -wrap);
}

// The integer k for which k + `fraction` is nearest to the unweighted x. Adding 1.5 * 2^23 rounds, and leaves k in the
// low bits. `roundoff` gathers the bits of the largest distance, which also shows a k that is too large for that.
DEVICE int nearestMultiple(Real x, Weight a, Weight b, int wrap, float fraction, int* roundoff) {
  const float down = combine(a, b, wrap).down, magic = 0x1.8p23f;
  const int k = (int)((uint)as_int(fma(x, down, -fraction) + magic) - (uint)as_int(magic));
  *roundoff = max(*roundoff, as_int(fma(x, down, -(float)k) - fraction) & 0x7fffffff);
  return k;
}
