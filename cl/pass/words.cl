// Between the bits of a residue and its balanced words, on the device, so that only exponent / 8 bytes cross the bus.
//
// From the prelude: GROUP_SIZE and CHUNK_LIMBS. One build serves every plan with the same Word.
typedef struct {
  uint exponent, words;
  uint height;  // rows
  uint run;     // consecutive words of a row that lie together
} WordLayout;

STATIC_ASSERT(sizeof(WordLayout) == SIZE_WordLayout);

DEVICE uint firstBit(WordLayout shape, uint word) {
  return (uint)(((u64)shape.exponent * word + shape.words - 1) / shape.words);
}

// Tile by tile, and within a tile row by row.
DEVICE uint placeOfWord(WordLayout shape, uint word) {
  const uint rowWords = shape.words / shape.height, column = word % rowWords;
  return (column / shape.run * shape.height + word / rowWords) * shape.run + column % shape.run;
}

// A word with its top bit set is taken as negative, and the next word, cyclically, makes up for it.
KERNEL(GROUP_SIZE) unpack(GLOBAL Word* words, const GLOBAL uint* limbs, const WordLayout shape) {
  const uint word = groupIndex() * GROUP_SIZE + threadIndex();
  awaitEarlierKernels();
  if (word >= shape.words) return;
  const uint from = firstBit(shape, word), below = (word ? from : shape.exponent) - 1;
  u64 window = (limbs[from / 32] | (u64)limbs[from / 32 + 1] << 32) >> from % 32;
  if (sizeof(Word) == 8) window |= (u64)limbs[from / 32 + 2] << 32 << (32 - from % 32);
  words[placeOfWord(shape, word)] =
      lowSigned(window, firstBit(shape, word + 1) - from) + (int)(limbs[below / 32] >> below % 32 & 1);
}

// A thread sums the words that start in its chunk of limbs. What overflows the chunk, of either sign, is left to the
// host.
KERNEL(GROUP_SIZE)
pack(GLOBAL uint* limbs, GLOBAL i64* overflows, const GLOBAL Word* words, const WordLayout shape, uint chunks) {
  const uint chunk = groupIndex() * GROUP_SIZE + threadIndex();
  awaitEarlierKernels();
  if (chunk >= chunks) return;
  uint limb = chunk * CHUNK_LIMBS;
  uint word = chunk ? (uint)((32 * (u64)limb - 1) * shape.words / shape.exponent) + 1 : 0;
  i64 sum = 0;
  for (; limb < (chunk + 1) * CHUNK_LIMBS; ++limb) {
    i64 above = 0;
    for (uint bit; word < shape.words && (bit = firstBit(shape, word)) / 32 == limb; ++word) {
      const i64 value = words[placeOfWord(shape, word)];
      sum += (uint)value << bit % 32;
      above += value >> (32 - bit % 32);
    }
    limbs[limb] = (uint)sum;
    sum = (sum >> 32) + above;
  }
  overflows[chunk] = sum;
}

// Each thread mixes every `threads`-th item into its own sum, in steps that lose nothing of a single change.
KERNEL(GROUP_SIZE)
hashItems(GLOBAL u64* sums, const GLOBAL u64* slab, u64 offset, uint piece, uint stride, uint count, uint threads) {
  const uint me = groupIndex() * GROUP_SIZE + threadIndex();
  awaitEarlierKernels();
  u64 sum = 0;
  for (uint i = me; i < count; i += threads) {
    sum = (sum ^ slab[offset + (u64)(i / piece) * stride + i % piece]) * 0x9e3779b97f4a7c15u;
    sum ^= sum >> 32;
  }
  sums[me] = sum;
}

// Between an array of its own and one of a batch. Offsets and count are in slices of 8 bytes.
KERNEL(GROUP_SIZE) copySlices(GLOBAL u64* to, u64 toOffset, const GLOBAL u64* from, u64 fromOffset, uint count) {
  const uint at = groupIndex() * GROUP_SIZE + threadIndex();
  awaitEarlierKernels();
  if (at < count) to[toOffset + at] = from[fromOffset + at];
}
