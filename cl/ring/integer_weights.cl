// Between integer words and weighted residues; fp64_weights.cl explains the operations.
//
// Modulo 2^k - 1 the number 2 has order k, so its n-th root is a power of two and every weight is a rotation.
//
// From the prelude: LONG_WORDS, whether every word has more than 32 bits. Carries then take far fewer shifts.
#define NO_ROUNDOFF 0

typedef i64 Multiplier;
typedef Word Digit;
typedef i64 Carry;

// Shifts: up from 1 to k and down from 0 to k - 1, which leaves room for the wrap.
typedef struct {
  uint up61, down61, up31, down31;
} Weight;

DEVICE uint wrapped(uint shift, uint bits) { return min(shift, shift - bits); }

DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {wrapped(a.up61 + b.up61 - wrap, 61), wrapped(a.down61 + b.down61 + wrap, 61),
                          wrapped(a.up31 + b.up31 - wrap, 31), wrapped(a.down31 + b.down31 + wrap, 31)};
  return product;
}

typedef struct {
  int bit, wrap;
} Unit;

// `step` has the word's fraction in its low half and its place in its high half.
DEVICE Unit unitOf(u64 step, uint fraction) {
  const int wrap = (word(step, 0) + fraction) >> 31;
  const Unit unit = {(int)word(step, 1) - wrap, wrap};
  return unit;
}

DEVICE i64 toInteger(Carry x, Unit unit) { return x; }
DEVICE Carry fromInteger(i64 n, Unit unit) { return n; }

DEVICE Real weigh(Digit word, Weight a, Weight b, Unit unit) {
  const Weight weight = combine(a, b, unit.wrap);
  const Real x = {rotateSmall61(word, weight.up61) AND_PAIRED(rotate31(residue31(word, 0), weight.up31))};
  return x;
}

// The integer large + multiple M61.
typedef struct {
  i64 large;
  int multiple;
} Integer;

// The one nearest to zero that has the residues of x, once they are rotated. M61 is -1/2 modulo M31.
DEVICE Integer integerOf(Real x, uint shift61, uint shift31) {
  Integer n = {reduce61(rotate61(x.large, shift61)), 0};
  if (PARTS == 3) {
    const uint doubled = minus31(residue31(n.large, 1), rotate31(x.small, shift31 + 1));
    n.multiple = doubled - (doubled >> 30) * M31;
  }
  return n;
}

DEVICE Carry split(Carry sum, Unit own, Unit next, Digit* digit) {
  const uint bits = next.bit - own.bit;
  if (LONG_WORDS) {
    const int high = signExtend(word(sum, 1), bits % 32);
    *digit = joinHalves(word(sum, 0), high);
    return ((int)word(sum, 1) >> bits % 32) + (int)((uint)high >> 31);
  }
  *digit = lowSigned(sum, bits);
  return shiftDown(sum, bits) + (sizeof(Word) == 8 ? (u64)*digit >> 63 : (uint)*digit >> 31);
}

// The integer's size beside the modulus, in units of 2^-31, takes the place of the round-off: at a half it wraps.
DEVICE Carry unweigh(Real x, Weight a, Weight b, Unit own, Unit next, Multiplier times, Carry carry, Digit* digit,
                     int* roundoff) {
  const Weight weight = combine(a, b, own.wrap);
  const Integer n = integerOf(x, weight.down61, weight.down31);
  *roundoff = max(*roundoff, (int)abs(PARTS == 3 ? n.multiple : 4 * (int)word(n.large, 1)));
  const i64 low = n.large * (uint)times + carry;
  if (PARTS == 2) return split(low, own, next, digit);

  const i64 rest = split(signedMultiplyAdd(n.multiple, -(int)times, low), own, next, digit);
  const uint shift = 61 - next.bit + own.bit;
  return LONG_WORDS ? signedMultiplyAdd(n.multiple, (uint)times << shift, rest)
                    : rest + (i64)((u64)signedMultiplyAdd(n.multiple, (int)times, 0) << shift);
}
