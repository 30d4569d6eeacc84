// Squaring modulo q on integers alone (Montgomery, 1985), with R = 2^(LIMBS * LIMB_BITS) at least 8q.
//
// Limbs of at most 30 bits let a whole column of products add up in 64 bits, so there are no carry flags to chase.
// Residues stay below 2q: 2 * (2q)^2 / R + q is at most that.
#define LIMB_MASK ((1u << LIMB_BITS) - 1)

typedef struct {
  uint limb[LIMBS];
} Residue;

typedef struct {
  Residue q;
  uint minusInverse;  // -1 / q modulo 2^32
} Modulus;

DEVICE Residue residueOf(Wide x) {
  Residue result;
  EACH(i, LIMBS) result.limb[i] = bitsFrom(x, i * LIMB_BITS) & LIMB_MASK;
  return result;
}

DEVICE Modulus modulusOf(Wide q) {
  uint inverse = (3 * q.low) ^ 2;  // right to 5 bits, which each Newton step doubles
  EACH(i, 3) inverse *= 2 - q.low * inverse;
  const Modulus modulus = {residueOf(q), -inverse};
  return modulus;
}

// x^2 * 2^shift / R
DEVICE Residue square(Residue x, int shift, Modulus modulus, bool last) {
  Residue result;
  uint quotient[LIMBS];
  u64 sum = 0;
  EACH(column, 2 * LIMBS - 1) {
    EACH(i, LIMBS) {
      const int j = column - i;
      if (j >= i && j < LIMBS) sum = multiplyAdd(x.limb[i], x.limb[j] << (shift + (j > i)), sum);
      if (j > 0 && j < LIMBS) sum = multiplyAdd(quotient[i], modulus.q.limb[j], sum);
    }
    if (column < LIMBS) {
      quotient[column] = (uint)sum * modulus.minusInverse & LIMB_MASK;
      sum = multiplyAdd(quotient[column], modulus.q.limb[0], sum);
    } else {
      result.limb[column - LIMBS] = (uint)sum & LIMB_MASK;
    }
    sum >>= LIMB_BITS;
  }
  result.limb[LIMBS - 1] = (uint)sum;
  return result;
}

// Whether x is the target, which is below q, or the target plus q.
DEVICE bool matches(Residue x, Residue target, Modulus modulus) {
  const uint low = (x.limb[0] - target.limb[0]) & LIMB_MASK;
  if (low != 0 && low != modulus.q.limb[0]) return false;
  uint sum = 0;
  bool equal = true;
  EACH(i, LIMBS) {
    sum = (sum >> LIMB_BITS) + target.limb[i] + (low != 0 ? modulus.q.limb[i] : 0);
    equal = equal && (sum & LIMB_MASK) == x.limb[i];
  }
  return equal;
}

DEVICE Residue powerOfTwo(uint exponent, Modulus modulus) { return residueOf(widePowerOfTwo(exponent)); }
