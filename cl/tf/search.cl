// Trial factoring of one stretch of a residue class: each group sieves a segment and tests what survives.

// The power starts from a power of two. Of the `steps` squarings after it, those marked in `doublings` also double; the
// first is the highest bit. An UNROLLED kernel serves one exponent, and has all this as constants.
DEVICE bool powerMatches(Wide q, Residue target, Wide start, uint steps, uint doublings) {
  const Modulus modulus = modulusOf(q);
  Residue x = residueOf(UNROLLED ? wide(START_UPPER, START_LOW) : start);
  if (UNROLLED) {
    EACH(i, STEPS) x = square(x, DOUBLINGS >> (STEPS - 1 - i) & 1, modulus, i == STEPS - 1);
  } else {
    // All threads take the same branch, which costs less than a shift that is not a constant.
    for (uint bit = 1u << (steps - 1); bit != 1; bit >>= 1) {
      x = (doublings & bit) != 0 ? square(x, 1, modulus, false) : square(x, 0, modulus, false);
    }
    x = (doublings & 1) != 0 ? square(x, 1, modulus, true) : square(x, 0, modulus, true);
  }
  return matches(x, target, modulus);
}

// The candidates are those of k = firstK + i * classModulus, for i below count. Those whose power equals the target are
// appended to `hits`: a count, then the two halves of each k. Real work has the target 1. From one candidate to
// the next is `step`. A group takes `segmentWords` words of the sieve, at most SEGMENT_WORDS.
// `divisors` is not RESTRICT: the kernel before writes it, and may still run when this one starts.
KERNEL(GROUP_SIZE)
search(GLOBAL uint* hits, GLOBAL const Divisor* divisors, GLOBAL const uint* RESTRICT tables, uint frequentEnd,
       uint rareStart, uint end, u64 firstUpper, uint firstLow, u64 firstK, uint classModulus, uint count,
       uint segmentWords, u64 step, u64 startUpper, uint startLow, uint steps, uint doublings, u64 targetUpper,
       uint targetLow) {
  LOCAL_ARRAY(uint, words, SEGMENT_WORDS + COUNTERS);
  LOCAL uint* const nextWord = &words[SEGMENT_WORDS + threadIndex() % COUNTERS];
  awaitEarlierKernels();
  const uint from = groupIndex() * segmentWords * 32;
  const uint bitCount = min(count - from, segmentWords * 32);
  const uint wordCount = (bitCount + 31) / 32;

  copyPatterns(words, wordCount, from / 32, divisors, tables);
  if (threadIndex() < COUNTERS) *nextWord = threadIndex();
  syncGroup();
  if (threadIndex() == 0 && bitCount % 32 != 0) atomic_or(&words[wordCount - 1], ~0u << bitCount % 32);
  strikePrimes(words, bitCount, from, divisors, frequentEnd, rareStart, end);
  syncGroup();

  // A thread that has used up its word takes the next free one, so all stay busy with no list of survivors. There
  // are several counters because NVIDIA's compiler would share one across the wave, at more cost than it saves.
  if (UNROLLED) step = product(EXPONENT, 2 * classModulus);
  const Wide first = stepped(wide(firstUpper, firstLow), from, step);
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
    if (powerMatches(stepped(first, index, step), target, wide(startUpper, startLow), steps, doublings) && live) {
      const u64 k = firstK + product(from + index, classModulus);
      const uint slot = min(atomic_add(hits, 1u), (uint)MAX_HITS - 1);
      hits[1 + 2 * slot] = (uint)k;
      hits[2 + 2 * slot] = (uint)(k >> 32);
    }
  }
}
