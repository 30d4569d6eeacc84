// The square, and DFTs of odd length, modulo a small prime. As q is -1 modulo the length of the transform, every root
// has norm 1, and so a cosine and a sine like a complex one.
//
// From the prelude: TWO_TO_30, which is 1/4 as residues are held, nearest to zero; and the Constants
// ODD_DFT[(radix - 3) / 2][k - 1][j - 1] = {cos(jk), sin(jk)}, for the radices that divide q + 1.

// a^2 + (real + i imaginary), where those two are products that have not been reduced.
DEVICE Elem squarePlus(Elem a, i64 real, i64 imaginary) {
  return elem(montgomery(signedMultiplyAdd(a.x + a.y, a.x - a.y, real)),
              montgomery(signedMultiplyAdd(twice(a.x), a.y, imaginary)));
}

// The term -s of complex.cl stays a wide product, which both squares add before they are reduced.
DEVICE void squarePair(Elem* a, Elem* b, Elem quarterW) {
  const Elem x = reduce(*a), y = reduce(*b), d = squarePlus(sub(x, y), 0, 0);
  const int f = -quarterW.x - TWO_TO_30, g = -quarterW.y;
  const i64 common = signedProduct(d.x - d.y, g);
  const i64 real = signedMultiplyAdd(d.x, f - g, common), imaginary = signedMultiplyAdd(d.y, f + g, common);
  *a = squarePlus(x, real, imaginary);
  *b = squarePlus(y, real, imaginary);
}

// The sum over j of terms[j] times the cosine or the sine of (j + 1) (k + 1) steps.
DEVICE Elem harmonic(const Elem* terms, int radix, int k, bool sine) {
  const int pairs = radix / 2;
  ShoupSum x = firstTerm(terms[0].x, constantAt(ODD_DFT[pairs - 1][k][0][sine]));
  ShoupSum y = firstTerm(terms[0].y, constantAt(ODD_DFT[pairs - 1][k][0][sine]));
  EACH(j, pairs) {
    if (j == 0) continue;
    x = addTerm(x, terms[j].x, constantAt(ODD_DFT[pairs - 1][k][j][sine]));
    y = addTerm(y, terms[j].y, constantAt(ODD_DFT[pairs - 1][k][j][sine]));
  }
  return elem(totalOf(x), totalOf(y));
}

// From the sums and differences of points j and -j, as in complex.cl.
DEVICE void dftOfPrime(Elem* v, int radix, int stride) {
  const int pairs = radix / 2;
  const Elem first = v[0];
  Elem sums[3], differences[3];
  EACH(j, pairs) {
    sums[j] = add(v[(j + 1) * stride], v[(radix - 1 - j) * stride]);
    differences[j] = sub(v[(j + 1) * stride], v[(radix - 1 - j) * stride]);
    v[0] = add(v[0], sums[j]);
  }
  EACH(k, pairs) {
    const Elem even = add(first, harmonic(sums, radix, k, false)), odd = harmonic(differences, radix, k, true);
    v[(k + 1) * stride] = elem(even.x + odd.y, even.y - odd.x);
    v[(radix - 1 - k) * stride] = elem(even.x - odd.y, even.y + odd.x);
  }
}

// Nine points are three times three. From the prelude: NINTHS[k], the factor of the k-th root of order 9.
DEVICE void dftOdd(Elem* v, int radix) {
  if (radix != 9) {
    dftOfPrime(v, radix, 1);
    return;
  }
  Elem u[9];
  EACH(j, 3) dftOfPrime(v + j, 3, 3);
  EACH(i, 9) {
    // Point 0 of each second DFT may stay loose: it is only added, to two reduced ones.
    const int k = i % 3 * (i / 3);
    u[i % 3 * 3 + i / 3] = i % 3 == 0 ? v[i]
                           : k == 0   ? reduce(v[i])
                                      : twiddled(v[i], elem(NINTHS[k][0], NINTHS[k][1]), false);
  }
  EACH(k, 3) dftOfPrime(u + k, 3, 3);
  EACH(i, 9) v[i] = u[i];
}
