// M31 as the second field, after M61, which is -1/2 modulo M31.
DEVICE int multipleOf(Real x, Weight a, Weight b, int wrap, i64 low, int middle) {
  const uint multiple = minus(residue31(low, 1), rotateBits(x, shiftDown(a, b, wrap) + 1));
  return multiple - (multiple >> 30) * M31;
}
