// Trial factoring of one stretch of a residue class: each group sieves a segment and tests what survives.

// Four squarings, of which those marked in the low bits of `doublings` also double; the first is bit 3.
DEVICE Residue squareFourTimes(Residue x, uint doublings, Modulus modulus) {
  EACH(i, 4) x = square(x, doublings >> (3 - i) & 1, modulus, false);
  return x;
}

// The same, by a branch to one of 16 copies, each with its doublings as constants.
#define ONE_CASE(bits) \
  case bits:           \
    return squareFourTimes(x, bits, modulus)
#define THREE_CASES(first) \
  ONE_CASE(first);         \
  ONE_CASE(first + 1);     \
  ONE_CASE(first + 2)
DEVICE Residue branchToFour(Residue x, uint doublings, Modulus modulus) {
  switch (doublings & 15) {
    THREE_CASES(0);
    THREE_CASES(3);
    THREE_CASES(6);
    THREE_CASES(9);
    THREE_CASES(12);
    default: return squareFourTimes(x, 15, modulus);
  }
}

// The power begins as 2^start. Of the `steps` squarings after it, those marked in `doublings` also double; the first is
// the highest bit. An UNROLLED kernel serves one exponent, and has all this as constants.
DEVICE bool powerMatches(Wide q, Residue target, uint start, uint steps, uint doublings) {
  const Modulus modulus = modulusOf(q);
  Residue x = powerOfTwo(UNROLLED ? START : start, modulus);
  if (UNROLLED) {
    EACH(i, STEPS) x = square(x, DOUBLINGS >> (STEPS - 1 - i) & 1, modulus, i == STEPS - 1);
  } else {
    // All threads take the same branches, which costs less than a shift that is not a constant.
    for (; BY_FOURS && steps > 4; steps -= 4) x = branchToFour(x, doublings >> (steps - 4), modulus);
    for (uint bit = 1u << (steps - 1); bit != 1; bit >>= 1) {
      x = (doublings & bit) != 0 ? square(x, 1, modulus, false) : square(x, 0, modulus, false);
    }
    x = (doublings & 1) != 0 ? square(x, 1, modulus, true) : square(x, 0, modulus, true);
  }
  return matches(x, target, modulus);
}

// A member's candidates are those of k = its first + i * classModulus, for i below its count. Those whose power equals
// the target are appended to `hits`: a count, then the two halves of each k. Real work has the target 1. A group takes
// `segmentWords` words of one member's sieve, at most SEGMENT_WORDS.
// `divisors` is not RESTRICT: the kernel before writes it, and may still run when this one starts.
KERNEL(GROUP_SIZE)
search(GLOBAL uint* hits, GLOBAL const Divisor* divisors, GLOBAL const uint* RESTRICT tables, uint frequentEnd,
       uint rareStart, uint end, uint divisorsEach, uint groupsEach, u64 lowerVariations, u64 upperVariations,
       u64 leastUpper, uint leastLow, u64 leastK, uint classModulus, uint count, uint segmentWords, uint exponent,
       uint start, uint steps, uint doublings, u64 targetUpper, uint targetLow) {
  LOCAL_ARRAY(uint, words, SEGMENT_WORDS + COUNTERS);
  LOCAL uint* const nextWord = &words[SEGMENT_WORDS + threadIndex() % COUNTERS];
  awaitEarlierKernels();
  uint member = 0;
  EACH(i, BUNDLE - 1) member += groupIndex() >= (i + 1) * groupsEach;  // a division would cost the loop below registers
  const uint variation = variationOf(member, lowerVariations, upperVariations);
  divisors += member * divisorsEach;
  const uint from = (groupIndex() - member * groupsEach) * segmentWords * 32;
  const uint bitCount = min(count - IS_SHORTER(variation) - from, segmentWords * 32);
  const uint wordCount = (bitCount + 31) / 32;

  copyPatterns(words, wordCount, from / 32, divisors, tables);
  if (threadIndex() < COUNTERS) *nextWord = threadIndex();
  syncGroup();
  if (threadIndex() == 0 && bitCount % 32 != 0) atomic_or(&words[wordCount - 1], ~0u << bitCount % 32);
  strikePrimes(words, bitCount, from, divisors, frequentEnd, rareStart, end);
  syncGroup();

  // A thread that has used up its word takes the next free one, so all stay busy with no list of survivors. There
  // are several counters because NVIDIA's compiler would share one across the wave, at more cost than it saves.
  if (UNROLLED) exponent = EXPONENT;
  const u64 step = product(exponent, 2 * classModulus);
  const Wide first = stepped(stepped(wide(leastUpper, leastLow), 2 * K_OFFSET(variation), exponent), from, step);
  const Residue target = residueOf(wide(targetUpper, targetLow));
  uint at = 0;
  uint survivors = 0;
  for (;;) {
    if (survivors == 0) {
      at = atomic_add(nextWord, (uint)COUNTERS);
      if (at < wordCount) survivors = ~words[at];
    }
    if (!anyInWave(at < wordCount)) break;
    const bool live = survivors != 0;  // an idle thread tests some number in step with the others, which costs nothing
    const uint bit = (31 - clz(survivors)) & 31;
    survivors &= ~(1u << bit);
    const uint index = 32 * at + bit;
    if (powerMatches(stepped(first, index, step), target, start, steps, doublings) && live) {
      const u64 k = leastK + K_OFFSET(variation) + product(from + index, classModulus);
      const uint slot = min(atomic_add(hits, 1u), (uint)MAX_HITS - 1);
      hits[1 + 2 * slot] = (uint)k;
      hits[2 + 2 * slot] = (uint)(k >> 32);
    }
  }
}
