// Weights modulo a small prime, where weighting is a product. integer_words.cl explains the operations.
//
// A wrap halves the weight, but only doubling is cheap. So each product is doubled unless it wraps, and the host
// halves the tables to match. They also take words into Montgomery's form and out of it.
//
// From the prelude: REDUCES_WORDS; TWO_TO_30, the residue of that number that is nearest to zero; and the Constants
// GARNER[j], each -1 over the product of the moduli from part j up to this one's, or 0 from this part on.
typedef struct {
  Constant up, down;
} Weight;

// With r = c 2^32 modulo q, Montgomery's reduction finds c 2^32 = r + m q. So m is the ratio that c needs.
DEVICE Constant constantOf(int held) {
  const Constant c = {montgomery(held), (int)(held * (uint)MINUS_INVERSE)};
  return c;
}

DEVICE int heldValue(Constant c) { return c.ratio * (uint)-Q; }

DEVICE Weight combine(Weight a, Weight b, int wrap) {
  const Weight product = {constantOf(timesConstant(heldValue(a.up) * (2 - wrap), b.up)),
                          constantOf(timesConstant(heldValue(a.down) * (1 + wrap), b.down))};
  return product;
}

// A word of up to 34 bits is congruent to one of 32. A longer one takes a reduction, which the weights make up for.
DEVICE Real weighed(Word digit, Weight a, Weight b, int wrap) {
  const int small = REDUCES_WORDS       ? montgomery(digit)
                    : sizeof(Word) == 8 ? (word(digit, 0) & 0x3fffffff) + wordFrom(digit, 30) * (uint)TWO_TO_30
                                        : digit;
  return timesConstant((uint)timesConstant(small, a.up) << (1 - wrap), b.up);
}

DEVICE Real residueOf(Real x, Weight a, Weight b, int wrap) {
  return timesConstant((uint)timesConstant(x, a.down) << wrap, b.down);
}

// The weights also divide by the earlier moduli. `low` and `middle` are what the first and second part have found.
DEVICE int multipleOf(Real x, Weight a, Weight b, int wrap, int low, int middle) {
  const ShoupSum sum = addTerm(firstTerm((uint)timesConstant(x, a.down) << wrap, b.down), low, constantAt(GARNER[0]));
  return totalOf(GARNER[1][0] ? addTerm(sum, middle, constantAt(GARNER[1])) : sum);
}
