// The square, and DFTs of 3, 7 and 9 points, modulo a Mersenne prime. There roots of odd order are real.
//
// From the prelude, as real factors: NINTHS[k], the k-th root of order 9; and SEVENTHS. With w the root of order 7 and
// u = w^(2^m), let K[m] = (u + 1 / u) / 2. SEVENTHS has K[0] to K[2], each less their mean, and then that mean. The
// same follow for the odd K[m] = (u - 1 / u) / 2.

// a^2 - s, where both come from a reduction or a product.
DEVICE Elem squareMinus(Elem a, Elem s) {
  complexSquareMinus(&a.x, &a.y, s.x, s.y);
  return a;
}

DEVICE void squarePair(Elem* a, Elem* b, Elem quarterW) {
  const Elem x = reduce(*a), y = reduce(*b), aQuarter = elem((Real)1 << (BITS - 2), 0);
  const Elem s = mul(squareMinus(reduce(sub(x, y)), elem(0, 0)), reduce(add(quarterW, aQuarter)));
  *a = squareMinus(x, s);
  *b = squareMinus(y, s);
}

DEVICE Elem timesNinth(Elem a, int k) { return k == 0 ? reduce(a) : scale(NINTHS[k], a); }

// The root's square is -1 less the root, which leaves one product. The outputs have 3 units.
DEVICE void dft3(Elem* v, int stride) {
  const Elem a = v[0], b = v[stride], c = v[2 * stride], turned = timesNinth(sub(b, c), 3);
  v[0] = add(add(a, b), c);
  v[stride] = add(sub(a, c), turned);
  v[2 * stride] = sub(sub(a, b), turned);
}

DEVICE void dft9(Elem* v) {
  Elem u[9];
  EACH(j, 3) dft3(v + j, 3);
  EACH(i, 9) u[i % 3 * 3 + i / 3] = timesNinth(v[i], i % 3 * (i / 3));
  EACH(k, 3) dft3(u + k, 3);
  EACH(i, 9) v[i] = u[i];
}

// Turns z[b] into `offset` plus the sum over a of z[a] times K[(a + b) % 3], and returns the sum of z.
DEVICE Elem convolveSevenths(Elem* z, const Elem* offset, bool odd) {
  Real k[4];
  EACH(m, 4) k[m] = SEVENTHS[4 * odd + m];
  const Elem sum = add(add(z[0], z[1]), z[2]), p = sub(z[0], z[2]), q = sub(z[1], z[2]);
  const Elem mean = odd ? scale(k[3], sum) : reduce(add(*offset, scale(k[3], sum)));
  const Elem first = blend(k[0], p, true, k[1], q), second = blend(k[1], p, true, k[2], q);
  z[0] = add(mean, first);
  z[1] = add(mean, second);
  z[2] = sub(sub(mean, first), second);
  return sum;
}

// In the order 1, 2, 4 the sums and the differences of points j and -j each meet a convolution (Rader).
DEVICE void dft7(Elem* v) {
  Elem sums[3], differences[3];
  EACH(a, 3) {
    sums[a] = add(v[1 << a], v[7 - (1 << a)]);
    differences[a] = sub(v[1 << a], v[7 - (1 << a)]);
  }
  convolveSevenths(differences, v, true);
  const Elem sum = convolveSevenths(sums, v, false);
  v[0] = add(v[0], reduce(sum));
  EACH(b, 3) {
    v[1 << b] = add(sums[b], differences[b]);
    v[7 - (1 << b)] = sub(sums[b], differences[b]);
  }
}

DEVICE void dftOdd(Elem* v, int radix) {
  if (radix == 3) dft3(v, 1);
  if (radix == 7) dft7(v);
  if (radix == 9) dft9(v);
}
