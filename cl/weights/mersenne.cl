// Weights modulo a Mersenne prime 2^BITS - 1. There 2 has order BITS, so its n-th root is a power of two, and every
// weight is a rotation of bits. integer_words.cl explains the operations.

// Shifts: up from 1 to BITS and down from 0 to BITS - 1, which leaves room for the wrap.
typedef struct {
  uint up, down;
} Weight;

DEVICE uint wrapped(uint shift) { return min(shift, shift - BITS); }

DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {wrapped(a.up + b.up - wrap), wrapped(a.down + b.down + wrap)};
  return product;
}

DEVICE Real weighed(Word digit, Weight a, Weight b, int wrap) { return rotateWord(digit, combine(a, b, wrap).up); }

DEVICE Real residueOf(Real x, Weight a, Weight b, int wrap) {
  return reduceReal(rotateBits(x, combine(a, b, wrap).down));
}
