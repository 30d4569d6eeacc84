// The sieve of one segment, in local memory: bit i stands for the candidate first + i * step, and is set if a small
// prime divides it. No state passes from one segment to the next, so groups run in any order.
//
// The list of divisors opens with PATTERNS products of the smallest primes, whose marks are copied a word at a time
// from tables. The primes after them are struck by a wave each while they hit often, and then by a thread each.
// The list and the tables are padded, so that a thread can have BATCH loads under way with no test between them.
#define STRIKERS 32  // the threads that share a frequent prime

typedef struct ALIGNED(16) {
  uint value;
  uint reciprocal;  // 2^32 / value, rounded down
  uint inverse;     // of the step from one bit to the next, or for a pattern from one word to the next
  uint lastHit;     // the largest index below 2^32 of a candidate, or for a pattern a word, that value divides
} Divisor;

// A launch searches a bundle of up to BUNDLE stretches, of different classes. Each has its own copy of the divisors,
// and 16 bits that say how it differs from the others: how far its first k lies above the least, and at the top whether
// it has one candidate fewer.
DEVICE uint variationOf(uint member, u64 lower, u64 upper) {
  return (uint)((member < 4 ? lower : upper) >> 16 * (member % 4)) & 0xffff;
}
#define K_OFFSET(variation) ((variation)&0x7fff)
#define IS_SHORTER(variation) ((variation) >> 15)

// Fits the `count` divisors to a new exponent, and makes their copies. In Euclid's algorithm a = x * step and
// b = y * step modulo the value throughout.
KERNEL(GROUP_SIZE) invertStep(GLOBAL Divisor* divisors, uint count, u64 step) {
  awaitEarlierKernels();
  const uint i = groupIndex() * GROUP_SIZE + threadIndex();
  if (i >= count) return;
  const int value = (int)divisors[i].value;
  int a = value, b = (int)((i < PATTERNS ? 32 * step : step) % (uint)value);
  int x = 0, y = 1;
  while (b > 1) {
    const int quotient = a / b, rest = a % b, next = x - quotient * y;
    a = b;
    b = rest;
    x = y;
    y = next;
  }
  Divisor divisor = divisors[i];
  divisor.inverse = (uint)(y < 0 ? y + value : y);
  EACH(member, BUNDLE) divisors[member * count + i] = divisor;
}

// Aims each member's divisors at its first candidate.
KERNEL(GROUP_SIZE)
aimSieve(GLOBAL Divisor* divisors, uint count, uint members, u64 lowerVariations, u64 upperVariations, u64 leastUpper,
         uint leastLow, uint exponent) {
  awaitEarlierKernels();
  const uint i = groupIndex() * GROUP_SIZE + threadIndex();
  if (i >= members * count) return;
  const uint offset = K_OFFSET(variationOf(i / count, lowerVariations, upperVariations));
  const Wide q = stepped(wide(leastUpper, leastLow), 2 * offset, exponent);
  const uint value = divisors[i].value;
  const uint first = (uint)(((q.upper % value) << 32 | q.low) % value);
  const uint hit = (uint)(product(value - first, divisors[i].inverse) % value);
  divisors[i].lastHit = ~(~hit % value);
}

// From index `from`, which is at most 2^32 - value, to the next hit.
DEVICE uint distanceToHit(Divisor divisor, uint from) {
  const uint ahead = divisor.lastHit - from;
  const uint rest = ahead - mul_hi(ahead, divisor.reciprocal) * divisor.value;
  return min(rest, rest - divisor.value);
}

DEVICE void strike(LOCAL uint* words, uint bit) { atomic_or(&words[bit / 32], 1u << bit % 32); }

// Each table holds one period and SEGMENT_WORDS words more.
DEVICE void copyPatterns(LOCAL uint* words, uint wordCount, uint fromWord, GLOBAL const Divisor* divisors,
                         GLOBAL const uint* tables) {
  uint start[PATTERNS];
  uint end = 0;
  EACH(i, PATTERNS) {
    end += divisors[i].value;
    start[i] = end - distanceToHit(divisors[i], fromWord);
    end += SEGMENT_WORDS;
  }
  for (uint at = threadIndex(); at < wordCount; at += BATCH * GROUP_SIZE) {
    uint marks[BATCH] = {0};
    EACH(i, PATTERNS) {
      GLOBAL const uint* const table = &tables[start[i] + at];
      EACH(j, BATCH) marks[j] |= table[j * GROUP_SIZE];
    }
    EACH(j, BATCH) {
      if (at + j * GROUP_SIZE < wordCount) words[at + j * GROUP_SIZE] = marks[j];
    }
  }
}

// Divisors below `frequentEnd` hit a segment many times, and those from `rareStart` on at most once.
DEVICE void strikePrimes(LOCAL uint* words, uint bitCount, uint from, GLOBAL const Divisor* divisors, uint frequentEnd,
                         uint rareStart, uint end) {
  for (uint i = PATTERNS + threadIndex() / STRIKERS; i < frequentEnd; i += GROUP_SIZE / STRIKERS) {
    rejoinWave();
    const Divisor prime = divisors[i];
    const uint bit = distanceToHit(prime, from) + threadIndex() % STRIKERS * prime.value;
    const uint mask = 1u << bit % 32;  // 32 hits further on it is the same bit of another word
    for (uint at = bit / 32; at < (bitCount + 31) / 32; at += prime.value) atomic_or(&words[at], mask);
  }
  for (uint i = frequentEnd; i < rareStart; i += GROUP_SIZE) {
    rejoinWave();
    const Divisor prime = divisors[i + threadIndex()];
    for (uint bit = distanceToHit(prime, from); bit < bitCount; bit += prime.value) strike(words, bit);
  }
  for (uint i = rareStart; i < end; i += BATCH * GROUP_SIZE) {
    rejoinWave();
    GLOBAL const Divisor* const primes = &divisors[i + threadIndex()];
    uint bit[BATCH];
    EACH(j, BATCH) bit[j] = distanceToHit(primes[j * GROUP_SIZE], from);
    EACH(j, BATCH) {
      if (bit[j] < bitCount) strike(words, bit[j]);
    }
  }
}
