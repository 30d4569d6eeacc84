// Squaring modulo q with the FP64 and the integer units side by side. Barrett's reduction x^2 - m * q has two halves:
// the quotient m needs only the top of x^2, which pairs of doubles give, and the remainder only its bottom, which
// integers give. So no product is ever formed in full. barrett_narrow.cl or barrett_wide.cl follows with the squaring.
//
// Residues are signed. A number is cut at bit SPLIT into two doubles; the host picks SPLIT so that m, which is below
// 4q, has at most 52 bits above it. Doubles count in units of 2^32.
typedef Wide Residue;

typedef struct {
  Wide negated;    // -q
  double inverse;  // 1 / q = inverse * (1 + excess), to about 104 bits
  double excess;
  int top;  // q / 2^63, rounded, if q is narrow
} Modulus;

#define SPLIT_MASK (((u64)1 << (SPLIT - 32)) - 1)
#define BITS_OF_POWER(exponent) ((u64)(1023 + (exponent)) << 52)
#define POWER(exponent) as_double((i64)BITS_OF_POWER(exponent))

DEVICE double highPart(Wide x) { return (double)(i64)(x.upper & ~SPLIT_MASK); }

// The low part times 2^shift, by way of a double whose last place is worth just that.
DEVICE double lowPart(Wide x, int shift) {
  return as_double((i64)(BITS_OF_POWER(20 + shift) | (x.upper & SPLIT_MASK) << 32 | x.low)) - POWER(20 + shift);
}

DEVICE Residue residueOf(Wide x) { return x; }

DEVICE Modulus modulusOf(Wide q) {
  const double high = highPart(q);
  const double low = lowPart(q, 0);
  const double inverse = 1 / (high + low);
  const Wide negated = wide(~q.upper, q.low ^ ~1u);  // q is odd; a plain minus would cost NVIDIA a multiplication
  const double excess = fma(-inverse, low, fma(-inverse, high, 1.0));
  const Modulus modulus = {negated, inverse, excess, (int)((q.upper + (1 << 30)) >> 31)};
  return modulus;
}

// The last square is at most 0.75 q in size, so a target below q / 4 has no other form.
DEVICE bool matches(Residue x, Residue target, Modulus modulus) {
  return x.low == target.low && x.upper == target.upper;
}
