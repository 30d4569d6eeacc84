// Residues modulo a small prime q, as signed 32-bit numbers that are reduced lazily. For exact.cl.
//
// A unit is 2^27. A reduced residue is within one unit of zero, and a loose one within eight, so the three levels of a
// DFT of eight points add with no reduction at all. Residues are held times 2^32 (Montgomery).
//
// The limit on q: Karatsuba's difference of two loose residues just fits a word. A product of a loose element and a
// factor within w q of zero comes to q / 2 + 2 * 2^30 w q / 2^32. Tables have w = 1/2, and a product of two factors
// stays within w = 0.53. So q may go up to 2^27 / 0.765; the host keeps it below 175,000,000.
//
// From the prelude: Q; MINUS_INVERSE, which is -1 / Q modulo 2^32; and the Constants ONE, HALF, QUARTER and
// ROOT_OF_HALF, each as {value, ratio}.
enum { MOST_UNITS = 8 };

typedef int Real;

DEVICE int plus(int a, int b) { return a + b; }
DEVICE int minus(int a, int b) { return a - b; }
DEVICE int negative(int a) { return -a; }

// t / 2^32, within q / 2 + |t| / 2^32 of zero.
DEVICE int montgomery(i64 t) { return word(signedMultiplyAdd(word(t, 0) * (uint)MINUS_INVERSE, Q, t), 1); }

// A multiplier that knows its ratio to q, which gives the quotient of a product with one wide multiplication (Shoup).
typedef struct {
  int value;
  int ratio;  // value 2^32 / q, rounded
} Constant;

DEVICE Constant constantAt(IN_TABLE int* table) {
  const Constant c = {table[0], table[1]};
  return c;
}

// A sum of products with Constants. It ends within q / 2 + q / 2^33 times the sum of the residues' magnitudes.
typedef struct {
  uint low, unused;  // NVIDIA's OpenCL keeps a structure with a gap in memory
  i64 quotient;
} ShoupSum;

DEVICE ShoupSum addTerm(ShoupSum sum, int a, Constant c) {
  sum.low += (uint)a * (uint)c.value;
  sum.quotient = signedMultiplyAdd(a, c.ratio, sum.quotient);
  return sum;
}

DEVICE ShoupSum firstTerm(int a, Constant c) {
  const ShoupSum rounding = {0, 0, (i64)1 << 31};
  return addTerm(rounding, a, c);
}

DEVICE int totalOf(ShoupSum sum) { return sum.low + word(sum.quotient, 1) * (uint)-Q; }

// Reduced, whatever a is.
DEVICE int timesConstant(int a, Constant c) { return totalOf(firstTerm(a, c)); }

DEVICE int reduceReal(int a) { return timesConstant(a, constantAt(ONE)); }
DEVICE int shrink(int a, int halvings) { return timesConstant(a, constantAt(halvings == 1 ? HALF : QUARTER)); }

// (a + b) / sqrt 2 and (b - a) / sqrt 2, reduced.
DEVICE void eighthTurn(int* a, int* b) {
  const int sum = *a + *b;
  *b = timesConstant(*b - *a, constantAt(ROOT_OF_HALF));
  *a = timesConstant(sum, constantAt(ROOT_OF_HALF));
}

DEVICE int realFactor(int a) { return a; }
DEVICE int realValue(int f) { return f; }
DEVICE int mixFactors(int f, int times, int g) { return f + times * g; }

// a f, or a f + b g.
DEVICE int sumOfProducts(int a, int f, bool both, int b, int g) {
  return montgomery(both ? signedMultiplyAdd(b, g, signedProduct(a, f)) : signedProduct(a, f));
}

// (a + i b) (f + sign i g), with three products.
DEVICE void complexProduct(int* a, int* b, int difference, int sign, int g) {
  const int sum = mixFactors(difference, 2, g);
  const i64 common = signedProduct(sign > 0 ? *a - *b : *b - *a, g);
  *a = montgomery(signedMultiplyAdd(*a, sign > 0 ? difference : sum, common));
  *b = montgomery(signedMultiplyAdd(*b, sign > 0 ? sum : difference, common));
}
