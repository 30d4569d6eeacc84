// Residues modulo 2^31 - 1, from 0 to 2^31 - 1 inclusive. A word leaves no room to be lazy, so all are reduced.
// m61.cl explains the operations.
#define M31 0x7fffffffu

enum { BITS = 31, MOST_UNITS = 48 };

typedef uint Real;

// Of a number up to 2 M31, and of one that may be negative.
DEVICE uint foldDown(uint a) { return min(a, a - M31); }
DEVICE uint foldUp(uint a) { return min(a, a + M31); }

DEVICE uint plus(uint a, uint b) { return foldDown(a + b); }
DEVICE uint minus(uint a, uint b) { return foldUp(a - b); }
DEVICE uint negative(uint a) { return M31 - a; }
DEVICE uint reduceReal(uint a) { return a; }

// a 2^shift, for a shift up to 31.
DEVICE uint rotateBits(uint a, uint shift) { return funnel(2 * a, a, shift) & M31; }

DEVICE void eighthTurn(uint* a, uint* b) {
  const uint sum = plus(*a, *b);
  *b = rotateBits(minus(*b, *a), 15);
  *a = rotateBits(sum, 15);
}

// Doubling puts the cut at bit 31 of a product between its two words.
DEVICE uint realFactor(uint a) { return 2 * a; }
DEVICE uint realValue(uint factor) { return factor / 2; }
DEVICE uint mixFactors(uint f, int times, uint g) { return f; }  // four products are cheaper here

// A sign of -1 subtracts the second product.
DEVICE uint sumOfProducts(uint a, uint f, int sign, uint b, uint g) {
  const u64 doubled = sign == 0 ? product(a, f) : multiplyAdd(b, sign < 0 ? 2 * M31 - g : g, product(a, f));
  return foldDown((sign == 0 ? word(doubled, 1) : foldDown(word(doubled, 1))) + (word(doubled, 0) >> 1));
}

DEVICE void complexProduct(uint* a, uint* b, uint f, int sign, uint g) {
  const uint real = sumOfProducts(*a, f, -sign, *b, g);
  *b = sumOfProducts(*b, f, sign, *a, g);
  *a = real;
}

// Of a 2^shift, which must be below 2^62 - 2^31 in magnitude.
DEVICE uint residue31(i64 a, int shift) { return plus(word(a, 0) << shift & M31, foldUp(wordFrom(a, 31 - shift))); }

DEVICE uint rotateWord(Word a, uint shift) {
  return rotateBits(sizeof(Word) == 8 ? residue31(a, 0) : foldUp((uint)a), shift);
}

DEVICE void complexSquareMinus(uint* a, uint* b, uint x, uint y) {
  const uint real = sumOfProducts(plus(*a, *b), realFactor(minus(*a, *b)), 0, 0, 0);
  *b = minus(sumOfProducts(plus(*a, *a), realFactor(*b), 0, 0, 0), y);
  *a = minus(real, x);
}

DEVICE uint shrink(uint a, int halvings) { return rotateBits(a, 31 - halvings); }
