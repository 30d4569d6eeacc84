// Residues modulo 2^61 - 1, as signed 64-bit numbers that are reduced lazily.
//
// Bounds are in units of 2^60, give or take 2^47. A tidy residue is within one unit of zero. Sums and differences are
// not reduced at all: a loose residue has up to 6 units. A product takes a loose residue and a factor, and is tidy.
#define FIELD(name) name##61
#define FIELD_BITS 61
#define M61 0x1fffffffffffffffl

typedef long Residue61;

DEVICE long plus61(long a, long b) { return a + b; }
DEVICE long minus61(long a, long b) { return a - b; }
DEVICE long negative61(long a) { return -a; }

// A multiple of M61 and one unit. It makes a loose residue positive, and mostly joins the sum before it for free.
#define LIFT61 (3ul * M61 + (1ul << 60))

DEVICE long reduceLifted61(ulong a) {
  return addPair(joinHalves(word(a, 0), word(a, 1) & 0x1fffffff), word(a, 1) >> 29, 0xf0000000u);
}

DEVICE long reduce61(long a) { return reduceLifted61(a + LIFT61); }

// a 2^shift, for a shift up to 61. The result is from 0 to 2 units, plus a >> (61 - shift).
DEVICE long rotate61(long a, uint shift) { return (long)((ulong)a << shift & M61) + (a >> (61 - shift)); }

// The same for a word of up to 44 bits. The result is tidy.
DEVICE long rotateSmall61(long a, uint shift) {
  const ulong shifted = (ulong)a << shift;
  const int high = (int)(word(shifted, 1) << 3) >> 3;
  return joinHalves(word(shifted, 0), high) + (a >> (61 - shift)) + ((uint)high >> 31);
}

// (a + b) / sqrt 2 and (b - a) / sqrt 2, of 2 units each.
DEVICE void eighthTurn61(long* a, long* b) {
  const long x = addShifted(*a >> 31, word(*a, 0) & 0x7fffffff, 30),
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
DEVICE Limbs61 cut61(long a) {
  const Limbs61 limbs = {(int)(word(a, 0) & 0x3fffffff) + ((int)word(a, 1) >> 29), (int)(wordFrom(a, 30) & 0x7fffffff)};
  return limbs;
}

// Of the result of a reduction or a product, or its negative: this allows only 2^29 beyond a unit. The words of a
// factor are its limbs, signed numbers of exactly 31 and 30 bits.
DEVICE long factor61(long a) {
  const ulong lifted = a + (1l << 60) + (1l << 30);
  return joinHalves((word(lifted, 0) & 0x7fffffff) + (word(lifted, 1) >> 29) - (1 << 30),
                    (wordFrom(lifted, 31) & 0x3fffffff) - (1 << 29));
}

DEVICE long value61(long factor) { return (int)word(factor, 0) + (int)word(factor, 1) * (1l << 31); }

DEVICE Limbs61 limbsOf61(long factor) {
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
  long low, middle;
} Sum61;

DEVICE Sum61 noProducts61(void) {
  const Sum61 sum = {LIFT61 - M61 - (1l << 32), (long)(1ul << 63)};
  return sum;
}

DEVICE Sum61 addProduct61(Sum61 sum, Limbs61 a, Limbs61 f) {
  sum.low = signedMultiplyAdd(a.high, f.high, signedMultiplyAdd(a.low, f.low, sum.low));
  sum.middle = signedMultiplyAdd(a.low, twice(f.high), signedMultiplyAdd(a.high, f.low, sum.middle));
  return sum;
}

DEVICE long total61(Sum61 sum) {
  return reduceLifted61(multiplyAdd(word(sum.middle, 1), 2, multiplyAdd(word(sum.middle, 0), 1 << 30, sum.low)));
}

// a f, or a f + b g, for factors f and g.
DEVICE long dot61(long a, long f, bool both, long b, long g) {
  const Sum61 first = addProduct61(noProducts61(), cut61(a), limbsOf61(f));
  return total61(both ? addProduct61(first, cut61(b), limbsOf61(g)) : first);
}

// A complex factor f + i g holds f - g in the place of f, limb by limb. This gives f + times g.
DEVICE long mixFactors61(long f, int times, long g) {
  const Limbs61 mixed = mix61(limbsOf61(f), times, limbsOf61(g));
  return joinHalves(mixed.low, mixed.high);
}

// (a + i b) (f + sign i g), with three products (Karatsuba). Modulo 2^64 the sums are those of four.
DEVICE void complexProduct61(long* a, long* b, long difference, int sign, long g) {
  const Limbs61 x = cut61(*a), y = cut61(*b);
  const long sum = mixFactors61(difference, 2, g);
  const Sum61 common = addProduct61(noProducts61(), sign > 0 ? mix61(x, -1, y) : mix61(y, -1, x), limbsOf61(g));
  *a = total61(addProduct61(common, x, limbsOf61(sign > 0 ? difference : sum)));
  *b = total61(addProduct61(common, y, limbsOf61(sign > 0 ? sum : difference)));
}

// f g - x, for sums of up to two factors whose product has the bounds of two products of factors.
DEVICE long productMinus61(Limbs61 f, Limbs61 g, long x) {
  Sum61 sum = noProducts61();
  sum.low -= x;
  f.high = twice(f.high);
  return total61(addProduct61(sum, f, g));
}

// (a + i b)^2 - (x + i y), for residues that factor61 takes.
DEVICE void complexSquareMinus61(long* a, long* b, long x, long y) {
  const Limbs61 f = limbsOf61(factor61(*a)), g = limbsOf61(factor61(*b));
  *a = productMinus61(mix61(f, 1, g), mix61(f, -1, g), x);
  *b = productMinus61(mix61(f, 1, f), g, y);
}
