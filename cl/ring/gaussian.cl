// GF(q^2) for a Mersenne prime q, as the numbers x + i y modulo q. This file follows that of each field, whose FIELD
// macro gives every name a suffix.
//
// `add`, `sub` and `butterfly` leave their results loose. `conjugate` and `turn` change no bound. The others give tidy
// numbers.
typedef struct {
  FIELD(Residue) x, y;
} FIELD(Gaussian);

#define Gaussian FIELD(Gaussian)

DEVICE Gaussian FIELD(gaussian)(FIELD(Residue) x, FIELD(Residue) y) {
  const Gaussian z = {x, y};
  return z;
}

DEVICE Gaussian FIELD(add)(Gaussian a, Gaussian b) {
  return FIELD(gaussian)(FIELD(plus)(a.x, b.x), FIELD(plus)(a.y, b.y));
}

DEVICE Gaussian FIELD(sub)(Gaussian a, Gaussian b) {
  return FIELD(gaussian)(FIELD(minus)(a.x, b.x), FIELD(minus)(a.y, b.y));
}

DEVICE Gaussian FIELD(tidy)(Gaussian a) { return FIELD(gaussian)(FIELD(reduce)(a.x), FIELD(reduce)(a.y)); }
DEVICE Gaussian FIELD(conjugate)(Gaussian a) { return FIELD(gaussian)(a.x, FIELD(negative)(a.y)); }
DEVICE Gaussian FIELD(turn)(Gaussian a) { return FIELD(gaussian)(a.y, FIELD(negative)(a.x)); }

DEVICE Gaussian FIELD(factors)(Gaussian a) {
  const FIELD(Residue) g = FIELD(factor)(a.y);
  return FIELD(gaussian)(FIELD(mixFactors)(FIELD(factor)(a.x), -1, g), g);
}

DEVICE Gaussian FIELD(values)(Gaussian f) {
  return FIELD(gaussian)(FIELD(value)(FIELD(mixFactors)(f.x, 1, f.y)), FIELD(value)(f.y));
}

DEVICE Gaussian FIELD(mul)(Gaussian a, Gaussian factors, bool conjugated) {
  FIELD(complexProduct)(&a.x, &a.y, factors.x, conjugated ? -1 : 1, factors.y);
  return a;
}

// s a, or s a + t b, for real factors s and t.
DEVICE Gaussian FIELD(blend)(FIELD(Residue) s, Gaussian a, bool both, FIELD(Residue) t, Gaussian b) {
  return FIELD(gaussian)(FIELD(dot)(a.x, s, both, b.x, t), FIELD(dot)(a.y, s, both, b.y, t));
}

DEVICE Gaussian FIELD(shrink)(Gaussian a, int halvings) {
  const uint shift = FIELD_BITS - halvings;
  return FIELD(tidy)(FIELD(gaussian)(FIELD(rotate)(a.x, shift), FIELD(rotate)(a.y, shift)));
}

// a^2 - s, where both come from a reduction or a product.
DEVICE Gaussian FIELD(squareMinus)(Gaussian a, Gaussian s) {
  FIELD(complexSquareMinus)(&a.x, &a.y, s.x, s.y);
  return a;
}

// `root` has the factors of root number sixteenths % 4 of order 16. That of order 8 is (1 - i) / sqrt 2, and sqrt 2 is
// a power of two. Unless the root is a quarter turn, b comes to at most 2 units.
DEVICE void FIELD(butterfly)(Gaussian* a, Gaussian* b, int sixteenths, Gaussian root) {
  const Gaussian first = *a;
  Gaussian second = *b;
  if (sixteenths % 2) second = FIELD(mul)(second, root, false);
  if (sixteenths % 4 == 2) FIELD(eighthTurn)(&second.x, &second.y);
  if (sixteenths < 4) {
    *a = FIELD(add)(first, second);
    *b = FIELD(sub)(first, second);
  } else {
    *a = FIELD(gaussian)(FIELD(plus)(first.x, second.y), FIELD(minus)(first.y, second.x));
    *b = FIELD(gaussian)(FIELD(minus)(first.x, second.y), FIELD(plus)(first.y, second.x));
  }
}

#undef Gaussian
