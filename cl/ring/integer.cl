// GF(M61^2), alone or paired with GF(M31^2), as the elements of an exact transform. fp64.cl explains the operations.
//
// Elements are tidy everywhere but inside a DFT. Written out in full, a pass would be twice the size of a GPU's
// instruction cache, and wait for its own code. So the long operations are BULKY, which means that they are called.
// Calls cost moves and registers, so a kernel writes out its products or its DFTs where those alone fit.
//
// From the prelude: PAIRED(code), which drops its code for M61 alone; AND_PAIRED, which puts a comma before it;
// SIXTEENTHS[k], the k-th root of order 16; and
// ODD_DFT[(radix - 3) / 2][k] = (w + 1 / w) / 2 + i (w - 1 / w) / 2, where w is the k-th root of that order.
#define EXACT 1
#define PARTS (2 PAIRED(+1))
#define PART_REGISTER "l"
#ifdef MIDDLE  // a single butterfly
#define CALLS_PRODUCTS 0
#define CALLS_DFTS 0
#else
#define CALLS_PRODUCTS (PARTS == 2 || VALUES > 9)
#define CALLS_DFTS (PARTS == 3)
#endif

typedef ulong Part;

typedef struct ALIGNED(PARTS == 2 ? 16 : 8) {
  Gaussian61 large;
  PAIRED(Gaussian31 small;)
} Elem;

typedef struct {
  long large;
  uint small;
} Real;

DEVICE Part partOf(Elem a, int which) {
  PAIRED(if (which == 2) return joinHalves(a.small.x, a.small.y);)
  return which ? a.large.y : a.large.x;
}

DEVICE void setPart(Elem* a, int which, Part part) {
  if (which == 0) a->large.x = part;
  if (which == 1) a->large.y = part;
  PAIRED(if (which == 2) a->small = gaussian31(word(part, 0), word(part, 1));)
}

DEVICE Elem fromTable(IN_TABLE Part* parts) {
  Elem a;
  EACH(which, PARTS) setPart(&a, which, parts[which]);
  return a;
}

DEVICE Elem elem(Real x, Real y) {
  const Elem a = {{x.large, y.large} AND_PAIRED(gaussian31(x.small, y.small))};
  return a;
}

DEVICE Real realOf(Elem a, bool imaginary) {
  const Real x = {imaginary ? a.large.y : a.large.x AND_PAIRED(imaginary ? a.small.y : a.small.x)};
  return x;
}

DEVICE Elem zero(void) {
  const Elem a = {{0, 0}};
  return a;
}

// Returns the formula's value in each field. The formula is a macro that takes a field's member and suffix.
#define RETURN_IN_EACH_FIELD(formula)                                      \
  const Elem result = {formula(large, 61) AND_PAIRED(formula(small, 31))}; \
  return result

#define SUM(f, q) add##q(a.f, b.f)
#define DIFFERENCE(f, q) sub##q(a.f, b.f)
#define TIDY(f, q) tidy##q(a.f)
#define PRODUCT(f, q) mul##q(a.f, b.f)
#define CONJUGATE(f, q) conjugate##q(a.f)
#define TURN(f, q) turn##q(a.f)
#define SHRINK(f, q) shrink##q(a.f, halvings)
#define SQUARE_MINUS(f, q) squareMinus##q(a.f, s.f)
#define BLEND(f, q) blend##q(s.f, a.f, both, t.f, b.f)
DEVICE Elem looseAdd(Elem a, Elem b) { RETURN_IN_EACH_FIELD(SUM); }
DEVICE Elem looseSub(Elem a, Elem b) { RETURN_IN_EACH_FIELD(DIFFERENCE); }
DEVICE Elem tidy(Elem a) { RETURN_IN_EACH_FIELD(TIDY); }
DEVICE Elem mulInline(Elem a, Elem b) { RETURN_IN_EACH_FIELD(PRODUCT); }
DEVICE Elem conjugate(Elem a) { RETURN_IN_EACH_FIELD(CONJUGATE); }
DEVICE Elem turn(Elem a) { RETURN_IN_EACH_FIELD(TURN); }
DEVICE Elem shrink(Elem a, int halvings) { RETURN_IN_EACH_FIELD(SHRINK); }
DEVICE Elem squareMinus(Elem a, Elem s) { RETURN_IN_EACH_FIELD(SQUARE_MINUS); }
DEVICE Elem blend(Real s, Elem a, bool both, Real t, Elem b) { RETURN_IN_EACH_FIELD(BLEND); }  // s a, or s a + t b

BULKY Elem mulCalled(Elem a, Elem b) { return mulInline(a, b); }
DEVICE Elem mul(Elem a, Elem b) { return CALLS_PRODUCTS ? mulCalled(a, b) : mulInline(a, b); }
DEVICE Elem add(Elem a, Elem b) { return tidy(looseAdd(a, b)); }
DEVICE Elem sub(Elem a, Elem b) { return tidy(looseSub(a, b)); }
DEVICE Elem scale(Real s, Elem a) { return blend(s, a, false, s, a); }
DEVICE Elem conjugateIf(bool flip, Elem a) { return flip ? conjugate(a) : a; }
DEVICE Elem halve(Elem u) { return shrink(u, 1); }
DEVICE Elem quarter(Elem w) { return shrink(w, 2); }

// Nothing rounds here, so roots near one are held like any others.
DEVICE Elem mulNearOne(Elem a, Elem b) { return mul(a, b); }
DEVICE Elem productNearOne(Elem product, Elem b) { return product; }

// Two levels of these leave at most 4 units.
DEVICE void butterfly(Elem* a, Elem* b, int sixteenths) {
  const Elem root = fromTable(SIXTEENTHS[sixteenths % 4]);
  butterfly61(&a->large, &b->large, sixteenths, root.large);
  PAIRED(butterfly31(&a->small, &b->small, sixteenths, root.small);)
}

// The sum over j of terms[j] times one part of ODD_DFT at (j + 1) k. It has at most 2 units.
DEVICE Elem oddSum(const Elem* terms, int radix, int k, bool imaginary) {
  const int pairs = radix / 2;
  Elem sum = zero();
  EACH(two, (pairs + 1) / 2) {
    const int j = 2 * two;
    const Real s = realOf(fromTable(ODD_DFT[pairs - 1][(j + 1) * k % radix]), imaginary);
    const Real t = realOf(fromTable(ODD_DFT[pairs - 1][(j + 2) * k % radix]), imaginary);
    const Elem part = blend(s, terms[j], j + 1 < pairs, t, terms[j + 1 < pairs ? j + 1 : j]);
    sum = j == 0 ? part : looseAdd(sum, part);
  }
  return sum;
}

// Of 3, 7 or 9 points. The roots of odd order are real.
DEVICE void dftOdd(Elem* v, int radix) {
  const Elem first = v[0];
  Elem sums[4], differences[4];
  EACH(j, radix / 2) {
    sums[j] = add(v[j + 1], v[radix - 1 - j]);
    differences[j] = sub(v[j + 1], v[radix - 1 - j]);
    v[0] = looseAdd(v[0], sums[j]);
  }
  v[0] = tidy(v[0]);
  EACH(k, radix / 2) {
    const Elem even = looseAdd(first, oddSum(sums, radix, k + 1, false)), odd = oddSum(differences, radix, k + 1, true);
    v[k + 1] = add(even, odd);
    v[radix - 1 - k] = sub(even, odd);
  }
}

typedef struct {
  Elem a, b;
} Mirrors;

BULKY Mirrors squared(Elem a, Elem b, Elem quarterW) {
  const Real aQuarter = {1l << 59, 1u << 29}, none = {0, 0};
  const Elem s = mulInline(squareMinus(sub(a, b), zero()), add(quarterW, elem(aQuarter, none)));
  const Mirrors result = {squareMinus(a, s), squareMinus(b, s)};
  return result;
}

BULKY Mirrors untangled(Elem a, Elem b, Elem halfU) {
  const Elem even = halve(looseAdd(a, b)), odd = mulInline(sub(a, b), halfU);
  const Mirrors result = {add(even, odd), sub(even, odd)};
  return result;
}

DEVICE void assign(Elem* a, Elem* b, Mirrors from) {
  *a = from.a;
  *b = from.b;
}

DEVICE void squarePair(Elem* a, Elem* b, Elem quarterW) { assign(a, b, squared(*a, *b, quarterW)); }
DEVICE void untangle(Elem* a, Elem* b, Elem halfU) { assign(a, b, untangled(*a, *b, halfU)); }
