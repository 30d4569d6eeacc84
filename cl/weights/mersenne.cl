// Weights modulo a Mersenne prime 2^BITS - 1. There 2 has order BITS, so its n-th root is a power of two, and every
// weight is a rotation of bits. integer_words.cl explains the operations.

// Shifts: up from 1 to BITS and down from 0 to BITS - 1, which leaves room for the wrap. They are short, or
// the steps of four parts would not fit the 1024 bytes that OpenCL promises for a kernel's arguments.
typedef struct ALIGNED(4) {
  unsigned short up, down;
} Weight;

DEVICE uint wrapped(uint shift) { return min(shift, shift - BITS); }
DEVICE uint shiftUp(Weight a, Weight b, int wrap) { return wrapped(a.up + b.up - wrap); }
DEVICE uint shiftDown(Weight a, Weight b, int wrap) { return wrapped(a.down + b.down + wrap); }

DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {(unsigned short)shiftUp(a, b, wrap), (unsigned short)shiftDown(a, b, wrap)};
  return product;
}

DEVICE Real weighed(Word digit, Weight a, Weight b, int wrap) { return rotateWord(digit, shiftUp(a, b, wrap)); }

DEVICE Real residueOf(Real x, Weight a, Weight b, int wrap) { return reduceReal(rotateBits(x, shiftDown(a, b, wrap))); }
