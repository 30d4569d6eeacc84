// Complex numbers, in the precision of the file before this one. Every fused multiply-add is spelt out and the
// compilers may add none, so all devices round alike and a measured round-off limit holds everywhere.
//
// From the prelude: COSINES[k] and TANGENTS[k], of k sixteenths of a turn; and, with angles in steps of 2 pi / radix,
// ODD_DFT[(radix - 3) / 2][k - 1][j - 1] = {cos(jk), j == 1 ? sin(k) : sin(jk) / sin(k)}.
DEVICE Real realOf(Elem a, bool imaginary) { return imaginary ? a.y : a.x; }
DEVICE Elem reduce(Elem a) { return a; }
DEVICE Elem reduceUnless(int units, Elem a) { return a; }
DEVICE Elem add(Elem a, Elem b) { return elem(a.x + b.x, a.y + b.y); }
DEVICE Elem sub(Elem a, Elem b) { return elem(a.x - b.x, a.y - b.y); }
DEVICE Elem mul(Elem a, Elem b) { return elem(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
DEVICE Elem conjugate(Elem a) { return elem(a.x, -a.y); }
DEVICE Elem factorOf(Elem a) { return a; }
DEVICE Elem elemOf(Elem w) { return w; }
DEVICE Elem twiddled(Elem a, Elem w, bool inverse) { return mul(a, inverse ? conjugate(w) : w); }
DEVICE Elem turn(Elem a) { return elem(a.y, -a.x); }  // times -i
DEVICE Elem scale(Real s, Elem a) { return elem(s * a.x, s * a.y); }
DEVICE Elem scaleBy(Elem w, Elem a) { return scale(w.x, a); }
DEVICE Elem addScaled(Elem a, Real s, Elem b) { return elem(fma(s, b.x, a.x), fma(s, b.y, a.y)); }

DEVICE Elem conjugateIf(bool flip, Elem a) { return elem(a.x, negativeIf(flip, a.y)); }

// a (1 + small), which rounds about once where a product of two roots rounds three times.
DEVICE Elem mulNearOne(Elem a, Elem small) { return add(a, mul(a, small)); }

// For two roots that are both held less one, from mulNearOne(a, b): (1 + a) (1 + b) - 1 = a (1 + b) + b.
DEVICE Elem productNearOne(Elem product, Elem b) { return add(product, b); }

// (a, b) becomes a +- b exp(-2 pi i sixteenths / 16), for sixteenths below 8. Writing the root as c (1 + i t) leaves
// six fused operations (Linzer and Feig, 1993).
DEVICE void butterfly(Elem* a, Elem* b, int sixteenths) {
  const Elem first = *a;
  Elem second = sixteenths == 7 ? turn(turn(*b)) : sixteenths >= 3 ? turn(*b) : *b;
  if (sixteenths % 4 == 0) {
    *a = add(first, second);
    *b = sub(first, second);
    return;
  }
  const Real c = COSINES[2 - sixteenths % 2];
  const Real t = sixteenths % 4 == 3 ? -TANGENTS[1] : TANGENTS[1];
  second = sixteenths % 2 ? addScaled(second, t, turn(second)) : add(second, turn(second));
  *a = addScaled(first, c, second);
  *b = addScaled(first, -c, second);
}

// A DFT of 3, 5, 7 or 9 points, from the sums and differences of points j and -j.
DEVICE void dftOdd(Elem* v, int radix) {
  const int pairs = radix / 2;
  const Elem first = v[0];
  Elem sums[4], differences[4];
  EACH(j, pairs) {
    sums[j] = add(v[j + 1], v[radix - 1 - j]);
    differences[j] = turn(sub(v[j + 1], v[radix - 1 - j]));
    v[0] = add(v[0], sums[j]);
  }
  EACH(k, pairs) {
    Elem even = first, odd = differences[0];
    EACH(j, pairs) {
      even = addScaled(even, ODD_DFT[pairs - 1][k][j][0], sums[j]);
      if (j > 0 && (j + 1) * (k + 1) % radix != 0) odd = addScaled(odd, ODD_DFT[pairs - 1][k][j][1], differences[j]);
    }
    v[k + 1] = addScaled(even, ODD_DFT[pairs - 1][k][0][1], odd);
    v[radix - 1 - k] = addScaled(even, -ODD_DFT[pairs - 1][k][0][1], odd);
  }
}

// Real words are packed two to an element, so frequencies k and -k are entangled. With a = Z[k], b = conj Z[-k] and
// w the k-th root, the square is a^2 - s and b^2 - s, where s = (a - b)^2 (1 + w) / 4.
DEVICE Elem quarter(Elem w) { return scale(0.25f, w); }
DEVICE Elem squareMinus(Elem a, Elem s) { return elem(fma(a.x, a.x, fma(-a.y, a.y, -s.x)), fma(a.x + a.x, a.y, -s.y)); }
DEVICE void squarePair(Elem* a, Elem* b, Elem quarterW) {
  const Elem d = sub(*a, *b);
  const Elem s = mul(elem(fma(d.x, d.x, -d.y * d.y), (d.x + d.x) * d.y), elem(quarterW.x + 0.25f, quarterW.y));
  *a = squareMinus(*a, s);
  *b = squareMinus(*b, s);
}

// (a, b) becomes (a + b) / 2 +- halfU (a - b). With u = -i sqrt(w) that gives two points of the words' own spectrum,
// in which a product is pointwise; with 1 / u it leads back.
DEVICE Elem halve(Elem u) { return scale(0.5f, u); }
DEVICE void untangle(Elem* a, Elem* b, Elem halfU) {
  const Elem sum = add(*a, *b), odd = mul(sub(*a, *b), halfU);
  *a = addScaled(odd, 0.5f, sum);
  *b = addScaled(turn(turn(odd)), 0.5f, sum);
}
