// What all the exact fields share. Each is GF(q^2), as the numbers x + i y modulo a prime q of the form 4 k + 3.
// The file before this one gives the arithmetic modulo q, and the one after it the square and the DFTs of odd length.
typedef struct ALIGNED(2 * sizeof(Real)) {
  Real x, y;
} Elem;

DEVICE Elem elem(Real x, Real y) {
  const Elem a = {x, y};
  return a;
}

// A slice is one component of 64 bits, or both of 32.
DEVICE Slice sliceOf(Elem a, int which) { return sizeof(Real) == 4 ? joinHalves(a.x, a.y) : which ? a.y : a.x; }
DEVICE void setSlice(Elem* a, int which, Slice slice) {
  if (sizeof(Real) == 4) *a = elem(word(slice, 0), word(slice, 1));
  if (sizeof(Real) == 8 && which == 0) a->x = slice;
  if (sizeof(Real) == 8 && which == 1) a->y = slice;
}

DEVICE Real realOf(Elem a, bool imaginary) { return imaginary ? a.y : a.x; }
DEVICE Elem add(Elem a, Elem b) { return elem(plus(a.x, b.x), plus(a.y, b.y)); }
DEVICE Elem sub(Elem a, Elem b) { return elem(minus(a.x, b.x), minus(a.y, b.y)); }
DEVICE Elem reduce(Elem a) { return elem(reduceReal(a.x), reduceReal(a.y)); }
DEVICE Elem reduceUnless(int units, Elem a) { return units <= MOST_UNITS ? a : reduce(a); }
DEVICE Elem conjugate(Elem a) { return elem(a.x, negative(a.y)); }
DEVICE Elem conjugateIf(bool flip, Elem a) { return flip ? conjugate(a) : a; }
DEVICE Elem turn(Elem a) { return elem(a.y, negative(a.x)); }

// A complex factor f + i g may hold f - g in the place of f, which a product by Karatsuba's method needs.
DEVICE Elem factorOf(Elem a) {
  const Real g = realFactor(a.y);
  return elem(mixFactors(realFactor(a.x), -1, g), g);
}

DEVICE Elem elemOf(Elem w) { return elem(realValue(mixFactors(w.x, 1, w.y)), realValue(w.y)); }

DEVICE Elem twiddled(Elem a, Elem w, bool inverse) {
  complexProduct(&a.x, &a.y, w.x, inverse ? -1 : 1, w.y);
  return a;
}

DEVICE Elem mul(Elem a, Elem b) { return twiddled(a, factorOf(b), false); }

// s a, or s a + t b, for real factors s and t.
DEVICE Elem blend(Real s, Elem a, bool both, Real t, Elem b) {
  return elem(sumOfProducts(a.x, s, both, b.x, t), sumOfProducts(a.y, s, both, b.y, t));
}

DEVICE Elem scale(Real s, Elem a) { return blend(s, a, false, s, a); }
DEVICE Elem scaleBy(Elem w, Elem a) { return scale(w.x, a); }

DEVICE Elem halve(Elem a) { return elem(shrink(a.x, 1), shrink(a.y, 1)); }
DEVICE Elem quarter(Elem a) { return elem(shrink(a.x, 2), shrink(a.y, 2)); }

// Nothing rounds here, so roots near one are held like any others.
DEVICE Elem mulNearOne(Elem a, Elem w) { return twiddled(a, w, false); }
DEVICE Elem productNearOne(Elem product, Elem w) { return product; }

// From the prelude: SIXTEENTHS[k], the factor of the k-th root of order 16. Unless the root is a quarter turn, b comes
// to at most 2 units.
DEVICE void butterfly(Elem* a, Elem* b, int sixteenths) {
  const Elem first = *a;
  Elem second = *b;
  if (sixteenths % 2)
    second = twiddled(second, elem(SIXTEENTHS[sixteenths % 4][0], SIXTEENTHS[sixteenths % 4][1]), false);
  if (sixteenths % 4 == 2) eighthTurn(&second.x, &second.y);
  if (sixteenths < 4) {
    *a = add(first, second);
    *b = sub(first, second);
  } else {
    *a = elem(plus(first.x, second.y), minus(first.y, second.x));
    *b = elem(minus(first.x, second.y), plus(first.y, second.x));
  }
}

DEVICE void untangle(Elem* a, Elem* b, Elem halfU) {
  const Elem x = reduce(*a), y = reduce(*b);
  const Elem even = halve(add(x, y)), odd = twiddled(sub(x, y), factorOf(halfU), false);
  *a = reduce(add(even, odd));
  *b = reduce(sub(even, odd));
}
