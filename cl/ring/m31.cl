// Residues modulo 2^31 - 1, from 0 to 2^31 - 1 inclusive. A word leaves no room to be lazy, so all are tidy.
// m61.cl explains the operations.
#undef FIELD
#undef FIELD_BITS
#define FIELD(name) name##31
#define FIELD_BITS 31
#define M31 0x7fffffffu

typedef uint Residue31;

DEVICE uint plus31(uint a, uint b) { return min(a + b, a + b - M31); }
DEVICE uint minus31(uint a, uint b) { return min(a - b, a - b + M31); }
DEVICE uint negative31(uint a) { return M31 - a; }
DEVICE uint reduce31(uint a) { return a; }

// a 2^shift, for a shift up to 31.
DEVICE uint rotate31(uint a, uint shift) { return funnel(2 * a, a, shift) & M31; }

DEVICE void eighthTurn31(uint* a, uint* b) {
  const uint sum = plus31(*a, *b);
  *b = rotate31(minus31(*b, *a), 15);
  *a = rotate31(sum, 15);
}

// Doubling puts the cut at bit 31 of a product between its two words.
DEVICE uint factor31(uint a) { return 2 * a; }
DEVICE uint value31(uint factor) { return factor / 2; }
DEVICE uint mixFactors31(uint f, int times, uint g) { return f; }  // four products are cheaper here

// A sign of -1 subtracts the second product.
DEVICE uint dot31(uint a, uint f, int sign, uint b, uint g) {
  const u64 doubled = sign == 0 ? product(a, f) : multiplyAdd(b, sign < 0 ? 2 * M31 - g : g, product(a, f));
  return plus31(sign == 0 ? word(doubled, 1) : plus31(word(doubled, 1), 0), word(doubled, 0) >> 1);
}

DEVICE void complexProduct31(uint* a, uint* b, uint f, int sign, uint g) {
  const uint real = dot31(*a, f, -sign, *b, g);
  *b = dot31(*b, f, sign, *a, g);
  *a = real;
}

// Of a 2^shift, which must be below 2^62 - 2^31 in magnitude.
DEVICE uint residue31(i64 a, int shift) {
  return plus31(word(a, 0) << shift & M31, minus31(wordFrom(a, 31 - shift), 0));
}

DEVICE void complexSquareMinus31(uint* a, uint* b, uint x, uint y) {
  const uint real = dot31(plus31(*a, *b), factor31(minus31(*a, *b)), 0, 0, 0);
  *b = minus31(dot31(plus31(*a, *a), factor31(*b), 0, 0, 0), y);
  *a = minus31(real, x);
}
