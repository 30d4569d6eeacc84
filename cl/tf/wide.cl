// Numbers of 96 bits, modulo 2^96.
typedef struct {
  u64 upper;  // bits 32 to 95
  uint low;
} Wide;

DEVICE Wide wide(u64 upper, uint low) {
  const Wide result = {upper, low};
  return result;
}

DEVICE Wide widePowerOfTwo(uint exponent) {
  return exponent < 32 ? wide(0, 1u << exponent) : wide((u64)1 << (exponent - 32), 0);
}

// base + count * step
DEVICE Wide stepped(Wide base, uint count, u64 step) {
  const u64 low = multiplyAdd(count, (uint)step, base.low);
  return wide(multiplyAdd(count, (uint)(step >> 32), base.upper) + (low >> 32), (uint)low);
}

// 32 bits of x, from that position up.
DEVICE uint bitsFrom(Wide x, int position) {
  return (uint)(position < 32 ? (x.upper << 32 | x.low) >> position : x.upper >> (position - 32));
}
