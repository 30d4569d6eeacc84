// For q from 2^77 to 2^94, integers give all 96 bits of the remainder, in ten multiplications. See barrett.cl.
// Residues are at most 1.25 q in size.

DEVICE Residue powerOfTwo(uint exponent, Modulus modulus) { return widePowerOfTwo(exponent); }

// x^2 * 2^shift / q, wrong by at most 1.25, or by 0.75 if it is the last. Adding a large constant rounds a double to
// the constant's last place and leaves the integer in its low bits: so come the bits from SPLIT up, then the rest.
DEVICE Wide quotient(Residue x, int shift, Modulus modulus, bool last) {
  const double high = highPart(x);
  const double twiceLow = lowPart(x, 1);
  const double head = high * high;
  double tail = fma(high, high, -head);
  tail = fma(SQUARE_LOW_PART ? fma(twiceLow, 0.25, high) : high, twiceLow, tail);
  tail = fma(head, modulus.excess, tail);

  const int fineScale = 20 - shift;
  const double coarseBias = POWER(fineScale + SPLIT);
  const double fineBias = 1.5 * POWER(fineScale);  // the rest has a sign
  const double coarse = fma(head, modulus.inverse, coarseBias);
  const double early = last ? 0 : fineBias;  // saves an addition, and costs a second rounding
  double fine = fma(tail, modulus.inverse, fma(head, modulus.inverse, (coarseBias + early) - coarse));
  if (last) fine += fineBias;

  const u64 biases = ((u64)as_long(coarseBias) << (SPLIT - 32)) + ((u64)as_long(fineBias) >> 32);
  const u64 upper = ((u64)as_long(coarse) << (SPLIT - 32)) + ((u64)as_long(fine) >> 32) - biases;
  return wide(upper, (uint)as_long(fine));
}

// x^2 * 2^shift + m * -q in three words, in the order that compiles to the fewest instructions.
DEVICE Residue square(Residue x, int shift, Modulus modulus, bool last) {
  const Wide m = quotient(x, shift, modulus, last);
  const Wide n = modulus.negated;
  const uint x1 = word(x.upper, 0), x2 = word(x.upper, 1);
  const uint m1 = word(m.upper, 0), m2 = word(m.upper, 1);
  const uint n1 = word(n.upper, 0), n2 = word(n.upper, 1);
  const u64 xx = product(x.low, x.low);
  const u64 cross = product(x.low, x1);
  uint r0 = word(xx, 0) << shift, r1 = funnel(word(xx, 0), word(xx, 1), shift);
  uint r2 = funnel(word(xx, 1), x1 * x1, shift) + m.low * n2 + m1 * n1 + m2 * n.low;
  const u64 mn = product(m.low, n.low);
  addWords(&r0, &r1, &r2, word(mn, 0), word(mn, 1), 0);
  const u64 t = multiplyAdd(m.low, n1, multiplyAdd(m1, n.low, (u64)joinHalves(r1, r2)));
  return wide(t + ((u64)joinHalves(word(cross, 0), word(cross, 1) + x.low * x2) << (1 + shift)), r0);
}
