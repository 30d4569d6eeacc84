// Between integer words and the weighted parts of an element; fp64_words.cl explains the operations that the carry
// uses. Each part's own file gives it a Weight, `combine`, and `weighed`: a word times the weights a and b.
//
// The way back joins the parts by Garner's method. With moduli A, B, ..., a sum is u + A v + A B w + ..., where
//   u, from `residueOf`, is its residue in the first part;
//   each further exact part's `multipleOf` gives the next multiple: v is the residue of (sum - u) / A modulo B;
//   an FP32 part's `nearestMultiple` gives the last one, which brings the sum nearest to that part's value.
//
// From the prelude: EXACT_PARTS, from 1 to 3; ROUNDED, whether there is an FP32 part, with its ROUNDED_PART and
// NEAREST_MULTIPLE; MODULI, which has A, A B and so on as signed 32-bit limbs, and the LIMBS of the last of them;
// OVER_LAST_MODULUS, a float that turns the last exact residue into a fraction of its modulus; and
// LONG_WORDS, whether every word has at least 32 bits.
#define NO_ROUNDOFF 0

typedef i64 Multiplier;
typedef Word Digit;
typedef i64 Carry;

#define WEIGHT_MEMBER(i) Weight_##i part##i;
typedef struct {
  EACH_PART(WEIGHT_MEMBER)
} Weight;

#define COMBINED(i) combine_##i(a.part##i, b.part##i, wrap),
DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {EACH_PART(COMBINED)};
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

#define WEIGHED(i) weighed_##i(digit, a.part##i, b.part##i, unit.wrap),
DEVICE Real weigh(Digit digit, Weight a, Weight b, Unit unit) {
  const Real x = {EACH_PART(WEIGHED)};
  return x;
}

// Splits the 96-bit number low + 2^32 high.
DEVICE Carry splitWide(uint low, i64 high, uint bits, Digit* digit) {
  const i64 bottom = joinHalves(low, word(high, 0));
  *digit = lowSigned(bottom, bits);
  const i64 rest = sizeof(Word) == 4 ? joinHalves(wordFrom(bottom, bits), wordFrom(high, bits))
                   : LONG_WORDS      ? high >> (bits - 32)
                                     : (i64)((u64)bottom >> bits | (u64)word(high, 1) << (64 - bits));
  return rest + (*digit < 0);
}

DEVICE Carry split(Carry sum, Unit own, Unit next, Digit* digit) {
  return splitWide(word(sum, 0), sum >> 32, next.bit - own.bit, digit);
}

// Where no part rounds, the sum's size beside the modulus takes the place of the round-off: at a half it wraps.
DEVICE int sizeBeside(int top) { return as_int((float)top * OVER_LAST_MODULUS) & 0x7fffffff; }

// Splits the 128-bit number low + 2^32 middle + 2^64 high, for a word of at least 32 bits.
DEVICE Carry splitWidest(uint low, uint middle, i64 high, uint bits, Digit* digit) {
  *digit = lowSigned(joinHalves(low, middle), bits);
  return joinHalves(wordFrom(joinHalves(middle, word(high, 0)), bits - 32), wordFrom(high, bits - 32)) + (*digit < 0);
}

// Adds one limb of each product of moduli, times its multiple. The product of i + 1 small moduli has i + 1 limbs. The
// small factor goes with whichever of the two has room for it.
DEVICE i64 addLimbs(i64 sum, int limb, const int* multiples, int times) {
  EACH(i, PARTS - 1) {
    if (ROUNDED && limb <= i) sum = signedMultiplyAdd(multiples[i + 1] * times, MODULI[i][limb], sum);
    if (!ROUNDED) sum = signedMultiplyAdd(multiples[i + 1], MODULI[i][limb] * times, sum);
  }
  return sum;
}

DEVICE Carry unweigh(Real x, Weight a, Weight b, Unit own, Unit next, Multiplier multiplier, Carry carry, Digit* digit,
                     int* roundoff) {
  const int times = (int)multiplier;
  const Real_0 u = residueOf_0(x.part0, a.part0, b.part0, own.wrap);
  int multiples[4] = {(int)u};
#if EXACT_PARTS > 1
  multiples[1] = multipleOf_1(x.part1, a.part1, b.part1, own.wrap, u, 0);
#endif
#if EXACT_PARTS > 2
  multiples[2] = multipleOf_2(x.part2, a.part2, b.part2, own.wrap, u, multiples[1]);
#endif
  const int top = multiples[EXACT_PARTS - 1];
#if ROUNDED
  multiples[EXACT_PARTS] = NEAREST_MULTIPLE(x.ROUNDED_PART, a.ROUNDED_PART, b.ROUNDED_PART, own.wrap,
                                            (float)top * OVER_LAST_MODULUS, roundoff);
#else
  *roundoff = max(*roundoff, sizeBeside(top));
#endif

  const i64 start = sizeof(u) == 8 ? (i64)u * (uint)times + carry : signedMultiplyAdd((int)u, times, carry);
  const i64 low = addLimbs(start, 0, multiples, times);
  if (LIMBS < 2) return split(low, own, next, digit);
  const i64 middle = addLimbs(low >> 32, 1, multiples, times);
  if (LIMBS == 2) return splitWide(word(low, 0), middle, next.bit - own.bit, digit);
  return splitWidest(word(low, 0), word(middle, 0), addLimbs(middle >> 32, 2, multiples, times), next.bit - own.bit,
                     digit);
}
