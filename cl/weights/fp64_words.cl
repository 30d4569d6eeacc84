// Between integer words and the weighted doubles of the irrational-base transform (Crandall and Fagin, 1994).
//
// Word j of n has the weight 2^f, where f is the fractional part of -exponent j / n. Fractions add when indices do, so
// a weight is a product of tabulated ones, halved whenever the sum of their fractions passes 1.
//
// Words stay doubles while they are carried, each times the value of its lowest bit within its run. The tabulated
// weights undo that factor, and the halving with it. Adding 1.5 * 2^52 times the factor rounds to a whole word, so
// rounding, splitting and carrying are all additions.
#define NO_ROUNDOFF (-0x43380000)

typedef struct {
  double up;    // the weight
  double down;  // its inverse
} Weight;

typedef double Multiplier;
typedef double Digit;  // a word on its way
typedef double Carry;

DEVICE double timesPowerOfTwo(double x, int exponent) {
  return fromHalves(lowHalf(x), highHalf(x) + exponent * 0x100000);
}

// `wrap` is 1 if the sum of the fractions passed 1, and otherwise 0.
DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {timesPowerOfTwo(a.up * b.up, -wrap), timesPowerOfTwo(a.down * b.down, wrap)};
  return product;
}

// Where a word starts in its run: the number that rounds to it.
typedef double Unit;

// `step` has the word's place, less its fraction, in fixed point where a double has its exponent. So a wrap borrows
// from that. What is left of the fraction is a whole number of words, and does no harm.
DEVICE Unit unitOf(u64 step, uint fraction) {
  const double place = as_double(step - ((u64)fraction << 21));
  return fromHalves(lowHalf(place), maskAndSet(highHalf(place), 0xfff00000, 0x80000));
}

DEVICE i64 toInteger(Carry x, Unit unit) { return as_long(x + unit) - as_long(unit); }
DEVICE Carry fromInteger(i64 n, Unit unit) { return as_double(as_long(unit) + n) - unit; }

DEVICE Real weigh(Digit digit, Weight a, Weight b, Unit unit) { return digit * (a.up * b.up); }

// Leaves the balanced low bits of `sum` in `digit` and returns the rest.
DEVICE Carry split(Carry sum, Unit own, Unit next, Digit* digit) {
  const double rest = (sum + next) - next;
  *digit = sum - rest;
  return rest;
}

// Splits the nearest word, times a small integer, plus `carry`. `roundoff` gathers the largest distance from a word, as
// NO_ROUNDOFF plus the high half of a double. Those order like the magnitudes, and put a NaN on top.
DEVICE Carry unweigh(Real x, Weight a, Weight b, Unit own, Unit next, Multiplier times, Carry carry, Digit* digit,
                     int* roundoff) {
  const double down = a.down * b.down, nearest = fma(x, down, own) - own;
  *roundoff = max(*roundoff, (int)(highHalf(fma(x, down, -nearest)) & 0x7fffffff) - (int)highHalf(own));
  return split(fma(nearest, times, carry), own, next, digit);
}
