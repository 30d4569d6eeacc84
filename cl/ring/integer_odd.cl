// DFTs of 3, 7 and 9 points in the integer types, where roots of odd order are real.
//
// From the prelude: NINTHS[k], the k-th root of order 9; and SEVENTHS. With w the root of order 7 and u = w^(2^m), let
// K[m] = (u + 1 / u) / 2. SEVENTHS has K[0] to K[2], each less their mean, and then that mean. The same follow for the
// odd K[m] = (u - 1 / u) / 2.

DEVICE Elem timesNinth(Elem a, int k) { return k == 0 ? tidy(a) : scale(realOf(fromTable(NINTHS[k]), false), a); }

// The root's square is -1 less the root, which leaves one product. The outputs have 3 units.
DEVICE void dft3(Elem* v, int stride) {
  const Elem a = v[0], b = v[stride], c = v[2 * stride], turned = timesNinth(looseSub(b, c), 3);
  v[0] = looseAdd(looseAdd(a, b), c);
  v[stride] = looseAdd(looseSub(a, c), turned);
  v[2 * stride] = looseSub(looseSub(a, b), turned);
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
  EACH(m, 4) k[m] = realOf(fromTable(SEVENTHS[4 * odd + m]), false);
  const Elem sum = looseAdd(looseAdd(z[0], z[1]), z[2]), p = looseSub(z[0], z[2]), q = looseSub(z[1], z[2]);
  const Elem mean = odd ? scale(k[3], sum) : add(*offset, scale(k[3], sum));
  const Elem first = blend(k[0], p, true, k[1], q), second = blend(k[1], p, true, k[2], q);
  z[0] = looseAdd(mean, first);
  z[1] = looseAdd(mean, second);
  z[2] = looseSub(looseSub(mean, first), second);
  return sum;
}

// In the order 1, 2, 4 the sums and the differences of points j and -j each meet a convolution (Rader).
DEVICE void dft7(Elem* v) {
  Elem sums[3], differences[3];
  EACH(a, 3) {
    sums[a] = looseAdd(v[1 << a], v[7 - (1 << a)]);
    differences[a] = looseSub(v[1 << a], v[7 - (1 << a)]);
  }
  convolveSevenths(differences, v, true);
  const Elem sum = convolveSevenths(sums, v, false);
  v[0] = looseAdd(v[0], tidy(sum));
  EACH(b, 3) {
    v[1 << b] = looseAdd(sums[b], differences[b]);
    v[7 - (1 << b)] = looseSub(sums[b], differences[b]);
  }
}

DEVICE void dftOdd(Elem* v, int radix) {
  if (radix == 3) dft3(v, 1);
  if (radix == 7) dft7(v);
  if (radix == 9) dft9(v);
}
