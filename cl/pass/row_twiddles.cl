// The twiddles of a row group, in local memory.
//
// Those between the passes are folded into the stages', which so differ from row to row. Tables for every row would be
// a tenth of the array. So a group reads one small rotation for each point of a butterfly, and applies it to tables
// that all groups share.
//
// In an integer transform a root of odd order is its own conjugate. Twiddles that contain one so come in a second set
// for the way back, whose outer ones also divide by the rows' odd factor.
//
// From the prelude: TWIDDLE_SETS, the SHIFT of middle.cl, and HALF_ROOTS[c], the c-th root of order 2 INNER_RADIX.

// The outer stage's come first. The next two are by point and then by the outer stage's frequency, and the last by
// point and then by the mid stage's frequency. The last, like all of `common`, are plain elements and not factors.
#define MID_TWIDDLES OUTER_RADIX
#define INNER_ROTATIONS (MID_TWIDDLES + MID_RADIX * OUTER_RADIX)
#define INNER_ROOTS (INNER_ROTATIONS + INNER_RADIX * OUTER_RADIX)
#define TWIDDLES (INNER_ROOTS + INNER_RADIX * MID_RADIX)

#define COMMON_FACTORS (TWIDDLES - MID_TWIDDLES)
#define OWN_FACTORS (OUTER_RADIX + MID_RADIX + INNER_RADIX)
#define PRODUCTS (INNER_ROOTS - MID_TWIDDLES)
#define PRODUCTS_EACH ((PRODUCTS + GROUP_SIZE - 1) / GROUP_SIZE)

typedef struct {
  Elem common[PRODUCTS_EACH];
  Factor own[PRODUCTS_EACH];
} TwiddleFactors;

// In two steps, so that the data can be requested in between. awaitCopies and a barrier must follow.
DEVICE TwiddleFactors requestTwiddles(LOCAL Factor* twiddles, const GLOBAL Elem* common, const GLOBAL Factor* own) {
  stageTable(twiddles, own, OUTER_RADIX, false);
  stageTable(twiddles + INNER_ROOTS, common + PRODUCTS, TWIDDLES - INNER_ROOTS, false);
  TwiddleFactors factors;
  EACH(i, PRODUCTS_EACH) {
    const uint at = min(i * GROUP_SIZE + threadIndex(), PRODUCTS - 1u);
    factors.common[i] = common[at];
    factors.own[i] = own[OUTER_RADIX + at / OUTER_RADIX];
  }
  return factors;
}

DEVICE void finishTwiddles(LOCAL Factor* twiddles, TwiddleFactors factors) {
  EACH(i, PRODUCTS_EACH) {
    const uint at = MID_TWIDDLES + i * GROUP_SIZE + threadIndex();
    const Elem product = mulNearOne(factors.common[i], factors.own[i]);
    if (at < INNER_ROOTS)
      twiddles[at] = factorOf(at < INNER_ROTATIONS ? product : productNearOne(product, factors.own[i]));
  }
}

// Point 0 needs no twiddle; its entry is the u of `untangle`.
DEVICE Elem innerTwiddle(int d, const LOCAL Factor* twiddles, uint lane) {
  return mulNearOne(twiddles[INNER_ROOTS + d * MID_RADIX + twiddleOf(lane) / 256],
                    twiddles[INNER_ROTATIONS + d * OUTER_RADIX + twiddleOf(lane) % 256]);
}

DEVICE void innerTwiddles(Factor* w, const LOCAL Factor* twiddles, uint lane) {
  EACH(d, INNER_RADIX - 1) w[d + 1] = factorOf(innerTwiddle(d + 1, twiddles, lane));
}

// Where the middle pass has taken the odd part of the row's root out of the twiddles, the product still needs it. It
// and its inverse then take the idle entries of point 0.
DEVICE Elem withOddPart(Elem w, const LOCAL Factor* twiddles, bool inverse) {
  return SHIFT ? scale(realOf(twiddles[inverse ? MID_TWIDDLES : 0], false), w) : w;
}

// w times root n of order 2 INNER_RADIX. Quarter turns are free, and the compiler merges the repeated products.
DEVICE Elem rotated(Elem w, int n) {
  const int quarterTurn = INNER_RADIX % 2 ? 2 * INNER_RADIX : INNER_RADIX / 2, rest = n % quarterTurn;
  if (rest) w = twiddled(w, fromTable(HALF_ROOTS[rest]), false);
  EACH(q, 3)
    if (q < n / quarterTurn) w = turn(w);
  return w;
}
