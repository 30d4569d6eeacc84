// Trial factoring of one stretch of a residue class: each group sieves a segment and tests what survives.

// The host works out a power of two to start from, and which of the STEPS squarings after it also double.
DEVICE bool powerMatches(Wide q, Residue target) {
  const Modulus modulus = modulusOf(q);
  Residue x = residueOf(wide(START_UPPER, START_LOW));
  EACH(i, STEPS) x = square(x, DOUBLINGS >> (STEPS - 1 - i) & 1, modulus, i == STEPS - 1);
  return matches(x, target, modulus);
}

// The candidates are those of k = firstK + i * classModulus, for i below count. Those whose power equals the target are
// appended to `hits`: a count, then the two halves of each k. Real work has the target 1.
// `divisors` is not RESTRICT: the kernel before writes it, and may still run when this one starts.
KERNEL(GROUP_SIZE)
search(GLOBAL uint* hits, GLOBAL const Divisor* divisors, GLOBAL const uint* RESTRICT tables, uint frequentEnd,
       uint rareStart, uint end, u64 firstUpper, uint firstLow, u64 firstK, uint classModulus, uint count,
       u64 targetUpper, uint targetLow) {
  LOCAL_ARRAY(uint, words, SEGMENT_WORDS + COUNTERS);
  LOCAL uint* const nextWord = &words[SEGMENT_WORDS + threadIndex() % COUNTERS];
  awaitEarlierKernels();
  const uint from = groupIndex() * SEGMENT_BITS;
  const uint bitCount = min(count - from, (uint)SEGMENT_BITS);
  const uint wordCount = (bitCount + 31) / 32;

  copyPatterns(words, wordCount, groupIndex(), divisors, tables);
  if (threadIndex() < COUNTERS) *nextWord = threadIndex();
  syncGroup();
  if (threadIndex() == 0 && bitCount % 32 != 0) atomic_or(&words[wordCount - 1], ~0u << bitCount % 32);
  strikePrimes(words, bitCount, groupIndex(), divisors, frequentEnd, rareStart, end);
  syncGroup();

  // A thread that has used up its word takes the next free one, so all stay busy with no list of survivors. There
  // are several counters because NVIDIA's compiler would share one across the wave, at more cost than it saves.
  const u64 step = product(EXPONENT, 2 * classModulus);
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
    if (powerMatches(stepped(first, index, step), target) && live) {
      const u64 k = firstK + product(from + index, classModulus);
      const uint slot = min(atomic_add(hits, 1u), (uint)MAX_HITS - 1);
      hits[1 + 2 * slot] = (uint)k;
      hits[2 + 2 * slot] = (uint)(k >> 32);
    }
  }
}
