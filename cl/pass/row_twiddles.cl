// The twiddles of a row group, in local memory.
//
// Those between the passes are folded into the stages', which so differ from row to row. Tables for every row would be
// a tenth of the array. So a group reads one small rotation of its `own` for each point of a butterfly, and applies it
// to tables that are `common` to all groups. tables/twiddles.cpp has the derivation.
//
// Modulo a Mersenne prime a root of odd order is its own conjugate. Twiddles that contain one so come in a second set
// for the way back, whose outer ones also divide by the rows' odd factor.
//
// A set has the outer stage's twiddles first. From MID_TWIDDLES, SECOND_MID_TWIDDLES and INNER_ROTATIONS follow the
// products of `common` and `own`, each by point and then by frequency. The last block, from INNER_ROOTS, is a plain
// copy of `common`, which holds elements and not factors.
//
// From the prelude: those four, and TWIDDLES, the end of a set; TWIDDLE_SETS; OWN_FACTORS and COMMON_FACTORS, of a set
// in global memory; MID_RADIX and SECOND_MID_RADIX, 1 and 0 where there is no such stage; the SHIFT of middle.cl; and
// HALF_ROOTS[c], the c-th root of order 2 INNER_RADIX.
#define PRODUCTS (INNER_ROOTS - MID_TWIDDLES)
#define PRODUCTS_EACH ((PRODUCTS + GROUP_SIZE - 1) / GROUP_SIZE)
#define MID_POINTS (LENGTH / OUTER_RADIX / INNER_RADIX)

STATIC_ASSERT(INNER_ROOTS - INNER_ROTATIONS == INNER_RADIX * OUTER_RADIX);
STATIC_ASSERT(TWIDDLES - INNER_ROOTS == INNER_RADIX * MID_POINTS);
STATIC_ASSERT(INNER_ROTATIONS - SECOND_MID_TWIDDLES == SECOND_MID_RADIX * OUTER_RADIX * MID_RADIX);
STATIC_ASSERT(OWN_FACTORS == OUTER_RADIX + MID_RADIX + SECOND_MID_RADIX + INNER_RADIX);
STATIC_ASSERT((EXCHANGE_SLICES + SLICES * TWIDDLE_SETS * TWIDDLES) * sizeof(Slice) <= LOCAL_BYTES);

typedef struct {
  Elem common[PRODUCTS_EACH];
  Factor own[PRODUCTS_EACH];
} TwiddleFactors;

// Which of a group's own factors the twiddle at that place in a set needs.
DEVICE uint ownFactorOf(uint at) {
  if (SECOND_MID_RADIX == 0 || at < SECOND_MID_TWIDDLES) return OUTER_RADIX + (at - MID_TWIDDLES) / OUTER_RADIX;
  if (at < INNER_ROTATIONS) return OUTER_RADIX + MID_RADIX + (at - SECOND_MID_TWIDDLES) / (OUTER_RADIX * MID_RADIX);
  return OWN_FACTORS - INNER_RADIX + (at - INNER_ROTATIONS) / OUTER_RADIX;
}

// In two steps, so that the data can be requested in between. awaitCopies and a barrier must follow.
DEVICE TwiddleFactors requestTwiddles(LOCAL Factor* twiddles, const GLOBAL Elem* common, const GLOBAL Factor* own) {
  stageTable(twiddles, own, OUTER_RADIX, false);
  stageTable(twiddles + INNER_ROOTS, common + PRODUCTS, TWIDDLES - INNER_ROOTS, false);
  TwiddleFactors factors;
  EACH(i, PRODUCTS_EACH) {
    const uint at = min(i * GROUP_SIZE + threadIndex(), PRODUCTS - 1u);
    factors.common[i] = common[at];
    factors.own[i] = own[ownFactorOf(MID_TWIDDLES + at)];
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

// `frequency` has the outer stage's digit in its low byte and the rest above. Point 0 needs no twiddle; its entry is
// the u of `untangle`.
DEVICE Elem innerTwiddle(int d, const LOCAL Factor* twiddles, uint frequency) {
  return mulNearOne(twiddles[INNER_ROOTS + d * MID_POINTS + frequency / 256],
                    twiddles[INNER_ROTATIONS + d * OUTER_RADIX + frequency % 256]);
}

DEVICE void innerTwiddles(Factor* w, const LOCAL Factor* twiddles, uint frequency) {
  EACH(d, INNER_RADIX - 1) w[d + 1] = factorOf(innerTwiddle(d + 1, twiddles, frequency));
}

// Where the middle pass has taken the odd part of the row's root out of the twiddles, the product still needs it. It
// and its inverse then take the idle entries of point 0.
DEVICE Elem withOddPart(Elem w, const LOCAL Factor* twiddles, bool inverse) {
  return SHIFT ? scaleBy(twiddles[inverse ? MID_TWIDDLES : 0], w) : w;
}

// w times root n of order 2 INNER_RADIX. Quarter turns are free, and the compiler merges the repeated products.
DEVICE Elem rotated(Elem w, int n) {
  const int quarterTurn = INNER_RADIX % 2 ? 2 * INNER_RADIX : INNER_RADIX / 2, rest = n % quarterTurn;
  if (rest) w = twiddled(w, fromTable(HALF_ROOTS[rest]), false);
  EACH(q, 3)
    if (q < n / quarterTurn) w = turn(w);
  return w;
}
