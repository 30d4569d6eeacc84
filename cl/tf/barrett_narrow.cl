// For q from 2^60 to 2^77, integers give only the bottom 64 bits of the remainder, in five multiplications. See
// barrett.cl; SPLIT is 32.
//
// The quotient is taken with 16 bits after the point, and the remainder is q times that fraction. This estimate is off
// by less than 2^63, so it tells which multiple of 2^64 to add: the rounding of Modulus::top is worth up to 2^62, that
// of the fraction 2^61, and that of the doubles 1.5 * 2^60. Residues lie from 0 to q, give or take q / 2^15.

// y * 2^shift modulo q, where (y / 2^64) (1 + excess) = head + tail, and y = bottom modulo 2^64. The last result is
// from -q / 2 to q / 2.
DEVICE Residue reduced(double head, double tail, uint bottom0, uint bottom1, int shift, Modulus modulus, bool last) {
  const double inverse = fromHalves(lowHalf(modulus.inverse), highHalf(modulus.inverse) + (shift << 20));

  // Adding a large constant rounds a double to the constant's last place, and leaves an integer in its low bits. So
  // `coarse` gets the quotient from bit 32 up, and `fine` the rest, from -1 to 5 in these units, with its fraction.
  // The low bits of the one constant cancel the high bits of the other.
  const double fineBias = 18;
  const double coarseBias = 0x1p52 + 0x1p32 - (double)(as_long(fineBias) >> 48);
  const double coarse = fma(head, inverse, coarseBias);
  double fine = fma(tail, inverse, fma(head, inverse, (coarseBias + fineBias) - coarse));
  if (last) fine += 0x1p-33;
  const uint m0 = funnel(lowHalf(fine), highHalf(fine), 16), m1 = lowHalf(coarse) + (highHalf(fine) >> 16);
  const int fraction = (int)(lowHalf(fine) & 0xffff) - (last ? 0x8000 : 0);

  const uint n0 = modulus.negated.low, n1 = word(modulus.negated.upper, 0);
  const u64 low = multiplyAdd(m0, n0, (u64)joinHalves(bottom0 << shift, funnel(bottom0, bottom1, shift)));
  const uint r1 = lowMultiplyAdd(m1, n0, lowMultiplyAdd(m0, n1, word(low, 1)));
  const int r2 = (fraction * modulus.top + (1 << 16) - (int)(r1 >> 15)) >> 17;  // from units of 2^47
  return wide((u64)joinHalves(r1, (uint)r2), word(low, 0));
}

// For an exponent from 64 up to where the quotient has 82 bits.
DEVICE Residue powerOfTwo(uint exponent, Modulus modulus) {
  const double head = POWER(exponent - 64);
  return reduced(head, head * modulus.excess, 0, 0, 0, modulus, false);
}

DEVICE Residue square(Residue x, int shift, Modulus modulus, bool last) {
  const double high = highPart(x), low = (double)x.low;
  const double head = high * high;
  const double rest = fma(fma(low, 0x1p-33, high) * low, 0x1p-31, fma(high, high, -head));
  const u64 xx = product(x.low, x.low);
  const uint xx1 = word(xx, 1) + x.low * (uint)twice((int)word(x.upper, 0));
  return reduced(head, fma(head, modulus.excess, rest), word(xx, 0), xx1, shift, modulus, last);
}
