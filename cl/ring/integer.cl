// GF(M61^2), alone or paired with GF(M31^2), as the elements of an exact transform. fp64.cl explains the operations.
//
// A DFT takes tidy elements and gives loose ones; a product takes a loose one and gives a tidy one. Written out in
// full, a pass would outgrow a GPU's instruction cache, and wait for its own code. So the long operations are BULKY,
// which means that they are called.
//
// From the prelude: PAIRED(code), which drops its code for M61 alone; AND_PAIRED, which puts a comma before it;
// SIXTEENTHS[k], the k-th root of order 16; and either the VALUES of stage.cl or the MIDDLE of middle.cl.
#define EXACT 1
#define PARTS (2 PAIRED(+1))
#define PART_REGISTER "l"
#ifdef MIDDLE  // a single butterfly
#define CALLS_PRODUCTS 0
#define CALLS_DFTS 0
#else
#define CALLS_PRODUCTS (VALUES > 9)
#define CALLS_DFTS 1
#endif

typedef u64 Part;

typedef struct ALIGNED(PARTS == 2 ? 16 : 8) {
  Gaussian61 large;
  PAIRED(Gaussian31 small;)
} Elem;

typedef Elem Factor;  // as each field's `factors` gives it; of a real one, `scale` takes the real part

typedef struct {
  i64 large;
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

// Calls take their elements part by part. NVIDIA's OpenCL may pass a structure through memory.
#define ELEM_PARAMETER(a) i64 a##X, i64 a##Y AND_PAIRED(uint a##SmallX) AND_PAIRED(uint a##SmallY)
#define RECEIVED(a) \
  { {a##X, a##Y} AND_PAIRED(gaussian31(a##SmallX, a##SmallY)) }
#define PASSED(a) (a).large.x, (a).large.y AND_PAIRED((a).small.x) AND_PAIRED((a).small.y)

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
#define FACTORS(f, q) factors##q(a.f)
#define VALUES_OF(f, q) values##q(w.f)
#define PRODUCT(f, q) mul##q(a.f, w.f, inverse)
#define CONJUGATE(f, q) conjugate##q(a.f)
#define TURN(f, q) turn##q(a.f)
#define SHRINK(f, q) shrink##q(a.f, halvings)
#define SQUARE_MINUS(f, q) squareMinus##q(a.f, s.f)
#define BLEND(f, q) blend##q(s.f, a.f, both, t.f, b.f)
DEVICE Elem looseAdd(Elem a, Elem b) { RETURN_IN_EACH_FIELD(SUM); }
DEVICE Elem looseSub(Elem a, Elem b) { RETURN_IN_EACH_FIELD(DIFFERENCE); }
DEVICE Elem tidy(Elem a) { RETURN_IN_EACH_FIELD(TIDY); }
DEVICE Factor factorOf(Elem a) { RETURN_IN_EACH_FIELD(FACTORS); }
DEVICE Elem elemOf(Factor w) { RETURN_IN_EACH_FIELD(VALUES_OF); }
DEVICE Elem twiddledInline(Elem a, Factor w, bool inverse) { RETURN_IN_EACH_FIELD(PRODUCT); }
DEVICE Elem conjugate(Elem a) { RETURN_IN_EACH_FIELD(CONJUGATE); }
DEVICE Elem turn(Elem a) { RETURN_IN_EACH_FIELD(TURN); }
DEVICE Elem shrink(Elem a, int halvings) { RETURN_IN_EACH_FIELD(SHRINK); }
DEVICE Elem squareMinus(Elem a, Elem s) { RETURN_IN_EACH_FIELD(SQUARE_MINUS); }
DEVICE Elem blend(Real s, Elem a, bool both, Real t, Elem b) { RETURN_IN_EACH_FIELD(BLEND); }  // s a, or s a + t b

#define DEFINE_PRODUCT(name, inverse)                     \
  BULKY Elem name(ELEM_PARAMETER(a), ELEM_PARAMETER(w)) { \
    const Elem a = RECEIVED(a), w = RECEIVED(w);          \
    return twiddledInline(a, w, inverse);                 \
  }
DEFINE_PRODUCT(mulForward, false)
DEFINE_PRODUCT(mulInverse, true)

DEVICE Elem twiddled(Elem a, Factor w, bool inverse) {
  if (!CALLS_PRODUCTS) return twiddledInline(a, w, inverse);
  return inverse ? mulInverse(PASSED(a), PASSED(w)) : mulForward(PASSED(a), PASSED(w));
}

// `mul` needs a b from a reduction or a product, and the other two need tidy elements.
DEVICE Elem mul(Elem a, Elem b) { return twiddled(a, factorOf(b), false); }
DEVICE Elem add(Elem a, Elem b) { return tidy(looseAdd(a, b)); }
DEVICE Elem sub(Elem a, Elem b) { return tidy(looseSub(a, b)); }

DEVICE Elem scale(Real s, Elem a) { return blend(s, a, false, s, a); }
DEVICE Elem conjugateIf(bool flip, Elem a) { return flip ? conjugate(a) : a; }
DEVICE Elem halve(Elem u) { return shrink(u, 1); }
DEVICE Elem quarter(Elem w) { return shrink(w, 2); }

// Nothing rounds here, so roots near one are held like any others.
DEVICE Elem mulNearOne(Elem a, Factor b) { return twiddled(a, b, false); }
DEVICE Elem productNearOne(Elem product, Factor b) { return product; }

DEVICE void butterfly(Elem* a, Elem* b, int sixteenths) {
  const Factor root = fromTable(SIXTEENTHS[sixteenths % 4]);
  butterfly61(&a->large, &b->large, sixteenths, root.large);
  PAIRED(butterfly31(&a->small, &b->small, sixteenths, root.small);)
}

typedef struct {
  Elem a, b;
} Mirrors;

BULKY Mirrors squared(ELEM_PARAMETER(a), ELEM_PARAMETER(b), ELEM_PARAMETER(quarterW)) {
  const Real aQuarter = {(i64)1 << 59, 1u << 29}, none = {0, 0};
  const Elem a = RECEIVED(a), b = RECEIVED(b), quarterW = RECEIVED(quarterW);
  const Elem s = twiddledInline(squareMinus(sub(a, b), zero()), factorOf(add(quarterW, elem(aQuarter, none))), false);
  const Mirrors result = {squareMinus(a, s), squareMinus(b, s)};
  return result;
}

BULKY Mirrors untangled(ELEM_PARAMETER(a), ELEM_PARAMETER(b), ELEM_PARAMETER(halfU)) {
  const Elem a = RECEIVED(a), b = RECEIVED(b), halfU = RECEIVED(halfU);
  const Elem even = halve(looseAdd(a, b)), odd = twiddledInline(looseSub(a, b), factorOf(halfU), false);
  const Mirrors result = {add(even, odd), sub(even, odd)};
  return result;
}

DEVICE void combinePair(bool square, Elem* a, Elem* b, Elem root) {
  const Elem x = tidy(*a), y = tidy(*b);
  const Mirrors result =
      square ? squared(PASSED(x), PASSED(y), PASSED(root)) : untangled(PASSED(x), PASSED(y), PASSED(root));
  *a = result.a;
  *b = result.b;
}

DEVICE void squarePair(Elem* a, Elem* b, Elem quarterW) { combinePair(true, a, b, quarterW); }
DEVICE void untangle(Elem* a, Elem* b, Elem halfU) { combinePair(false, a, b, halfU); }
