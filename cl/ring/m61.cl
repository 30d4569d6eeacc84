// Residues modulo 2^61 - 1, as signed 64-bit numbers that are reduced lazily. For exact.cl.
//
// Bounds are in units of 2^60, give or take 2^47. A reduced residue is within one unit of zero. Sums and differences
// are left as they are: a loose residue has up to 6 units. A product takes a loose residue and a factor, and is
// reduced.
#define M61 (i64)0x1fffffffffffffff

enum { BITS = 61, MOST_UNITS = 6 };

typedef i64 Real;

DEVICE i64 plus(i64 a, i64 b) { return a + b; }
DEVICE i64 minus(i64 a, i64 b) { return a - b; }
DEVICE i64 negative(i64 a) { return -a; }

// A multiple of M61 and one unit. It makes a loose residue positive, and mostly joins the sum before it for free.
#define LIFT61 ((u64)3 * M61 + ((u64)1 << 60))

DEVICE i64 reduceLifted61(u64 a) {
  return addPair(joinHalves(word(a, 0), word(a, 1) & 0x1fffffff), word(a, 1) >> 29, 0xf0000000u);
}

DEVICE i64 reduceReal(i64 a) { return reduceLifted61(a + LIFT61); }

// a 2^shift, for a shift up to 61. The result is from 0 to 2 units, plus a >> (61 - shift).
DEVICE i64 rotateBits(i64 a, uint shift) { return (i64)((u64)a << shift & M61) + (a >> (61 - shift)); }

// The same for a word of up to 44 bits. The result is reduced.
DEVICE i64 rotateWord(i64 a, uint shift) {
  const u64 shifted = (u64)a << shift;
  const int high = (int)(word(shifted, 1) << 3) >> 3;
  return joinHalves(word(shifted, 0), high) + (a >> (61 - shift)) + ((uint)high >> 31);
}

// (a + b) / sqrt 2 and (b - a) / sqrt 2, of 2 units each.
DEVICE void eighthTurn(i64* a, i64* b) {
  const i64 x = addShifted(*a >> 31, word(*a, 0) & 0x7fffffff, 30),
            y = addShifted(*b >> 31, word(*b, 0) & 0x7fffffff, 30);
  *a = x + y - M61;
  *b = y - x;
}

// The operands of a product have two limbs each. A residue is cut at bit 30 and a factor at bit 31, which gives
// (a0 f0 + a1 f1) + 2^30 (a1 f0 + 2 a0 f1), with no carries to keep.
typedef struct {
  int low, high;
} Limbs61;

// Both limbs are positive, but for a few in the low one.
DEVICE Limbs61 cut61(i64 a) {
  const Limbs61 limbs = {(int)(word(a, 0) & 0x3fffffff) + ((int)word(a, 1) >> 29), (int)(wordFrom(a, 30) & 0x7fffffff)};
  return limbs;
}

// Of the result of a reduction or a product, or its negative: this allows only 2^29 beyond a unit. The words of a
// factor are its limbs, signed numbers of exactly 31 and 30 bits.
DEVICE i64 realFactor(i64 a) {
  const u64 lifted = a + ((i64)1 << 60) + ((i64)1 << 30);
  return joinHalves((word(lifted, 0) & 0x7fffffff) + (word(lifted, 1) >> 29) - (1 << 30),
                    (wordFrom(lifted, 31) & 0x3fffffff) - (1 << 29));
}

DEVICE i64 realValue(i64 factor) { return (int)word(factor, 0) + (int)word(factor, 1) * ((i64)1 << 31); }

DEVICE Limbs61 limbsOf61(i64 factor) {
  const Limbs61 limbs = {(int)word(factor, 0), (int)word(factor, 1)};
  return limbs;
}

DEVICE Limbs61 mix61(Limbs61 a, int times, Limbs61 b) {
  const Limbs61 limbs = {a.low + times * b.low, a.high + times * b.high};
  return limbs;
}

// Of two products: 4 units in the low part and 6 in the middle. They start at 5 and 8 units, which together are
// worth the one that reduceLifted61 takes off.
typedef struct {
  i64 low, middle;
} Sum61;

DEVICE Sum61 noProducts61(void) {
  const Sum61 sum = {LIFT61 - M61 - ((i64)1 << 32), (i64)((u64)1 << 63)};
  return sum;
}

DEVICE Sum61 addProduct61(Sum61 sum, Limbs61 a, Limbs61 f) {
  sum.low = signedMultiplyAdd(a.high, f.high, signedMultiplyAdd(a.low, f.low, sum.low));
  sum.middle = signedMultiplyAdd(a.low, twice(f.high), signedMultiplyAdd(a.high, f.low, sum.middle));
  return sum;
}

DEVICE i64 total61(Sum61 sum) {
  return reduceLifted61(multiplyAdd(word(sum.middle, 1), 2, multiplyAdd(word(sum.middle, 0), 1 << 30, sum.low)));
}

// a f, or a f + b g, for factors f and g.
DEVICE i64 sumOfProducts(i64 a, i64 f, bool both, i64 b, i64 g) {
  const Sum61 first = addProduct61(noProducts61(), cut61(a), limbsOf61(f));
  return total61(both ? addProduct61(first, cut61(b), limbsOf61(g)) : first);
}

// A complex factor f + i g holds f - g in the place of f, limb by limb. This gives f + times g.
DEVICE i64 mixFactors(i64 f, int times, i64 g) {
  const Limbs61 mixed = mix61(limbsOf61(f), times, limbsOf61(g));
  return joinHalves(mixed.low, mixed.high);
}

// (a + i b) (f + sign i g), with three products (Karatsuba). Modulo 2^64 the sums are those of four.
DEVICE void complexProduct(i64* a, i64* b, i64 difference, int sign, i64 g) {
  const Limbs61 x = cut61(*a), y = cut61(*b);
  const i64 sum = mixFactors(difference, 2, g);
  const Sum61 common = addProduct61(noProducts61(), sign > 0 ? mix61(x, -1, y) : mix61(y, -1, x), limbsOf61(g));
  *a = total61(addProduct61(common, x, limbsOf61(sign > 0 ? difference : sum)));
  *b = total61(addProduct61(common, y, limbsOf61(sign > 0 ? sum : difference)));
}

// f g - x, for sums of up to two factors whose product has the bounds of two products of factors.
DEVICE i64 productMinus61(Limbs61 f, Limbs61 g, i64 x) {
  Sum61 sum = noProducts61();
  sum.low -= x;
  f.high = twice(f.high);
  return total61(addProduct61(sum, f, g));
}

// (a + i b)^2 - (x + i y), for residues that realFactor takes.
DEVICE void complexSquareMinus(i64* a, i64* b, i64 x, i64 y) {
  const Limbs61 f = limbsOf61(realFactor(*a)), g = limbsOf61(realFactor(*b));
  *a = productMinus61(mix61(f, 1, g), mix61(f, -1, g), x);
  *b = productMinus61(mix61(f, 1, f), g, y);
}

// a / 2^halvings, reduced.
DEVICE i64 shrink(i64 a, int halvings) { return reduceReal(rotateBits(a, 61 - halvings)); }
