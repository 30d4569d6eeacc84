#include "tf/method.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "math/mersenne.h"
#include "tf/sieve.h"

namespace nightjar {
namespace {

constexpr u32 limbsAt(u32 bits) { return bits + 3 <= 90 ? 3 : 4; }
constexpr u32 limbBitsAt(u32 bits) { return limbsAt(bits) == 3 ? 30 : 25; }
constexpr bool isNarrow(u32 bits) { return bits <= 77; }
constexpr u32 splitAt(u32 bits) { return std::max(bits - 50, 32U); }

// A step takes R / 2^f to R / 2^(2f - doubling), which is 2^-p once f is p + log2(R). So no division is needed.
PowerChain montgomeryChain(const Level& level) {
  const u32 radixBits = limbsAt(level.bits()) * limbBitsAt(level.bits());
  const u64 goal = u64{level.exponent()} + radixBits;
  u32 steps = 0;
  while (ceilDiv(goal, u64{1} << steps) > radixBits) ++steps;
  const u64 first = ceilDiv(goal, u64{1} << steps);
  return {radixBits - static_cast<u32>(first), steps, static_cast<u32>((first << steps) - goal)};
}

// The start is as large as keeps the first quotient within split + 52 bits. That is the quotient of the start
// itself if q is narrow, and otherwise that of its square.
PowerChain barrettChain(const Level& level) {
  const u32 largestDividend = 50 + splitAt(level.bits()) + level.bits() - 1;
  const u32 largestStart = isNarrow(level.bits()) ? largestDividend : std::min(largestDividend / 2, 94U);
  u32 steps = 0;
  while (level.exponent() >> steps > largestStart) ++steps;
  return {level.exponent() >> steps, steps, level.exponent() & ((1U << steps) - 1)};
}

std::string montgomeryPrelude(u32 bits) {
  return fmt::format("#define LIMBS {}\n#define LIMB_BITS {}\n", limbsAt(bits), limbBitsAt(bits));
}

// The square of a residue's low part may be left out where it moves a quotient by at most 1/8.
std::string barrettPrelude(u32 bits) {
  if (isNarrow(bits)) return fmt::format("#define SPLIT {}\n", splitAt(bits));
  return fmt::format("#define SPLIT {}\n#define SQUARE_LOW_PART {:d}\n", splitAt(bits),
                     2 * splitAt(bits) + 4 > bits - 1);
}

// An exponent of 0 makes the general kernel.
std::string chainPrelude(u32 exponent, const PowerChain& chain) {
  return fmt::format(
      "#define UNROLLED {:d}\n#define EXPONENT {}u\n#define START {}\n#define STEPS {}\n#define DOUBLINGS {}u\n",
      exponent != 0, exponent, chain.start, chain.steps, chain.doublings);
}

}  // namespace

// Several groups share a multiprocessor, so that some test while others sieve.
TfMethod TfMethod::on(const Capabilities& device, Arithmetic arithmetic) {
  const bool roomy = device.localBytes >= 160 << 10;
  const u32 groupSize = std::min(device.nvidiaArchitecture != 0 ? 512U : 256U, std::bit_floor(device.maxGroupSize));
  const u32 bytes = device.gpu && roomy ? device.localBytes / 3 - 2048 : std::min(device.localBytes, 32U << 10) - 1024;
  const u32 segmentWords = bytes / 4 / groupSize * groupSize;
  return {.arithmetic = arithmetic,
          .groupSize = groupSize,
          .segmentWords = segmentWords,
          .sieveLimit = std::bit_ceil(segmentWords * 32) * 4,
          .maxRegisters = 40,
          .byFours = device.nvidiaArchitecture != 0};
}

bool TfMethod::isMixedAt(const Level& level) const {
  return arithmetic == Arithmetic::mixed && level.bits() > 60 && level.bits() <= 94;
}

PowerChain TfMethod::chain(const Level& level) const {
  return isMixedAt(level) ? barrettChain(level) : montgomeryChain(level);
}

Source TfMethod::source(const Level& level) const {
  const bool mixed = isMixedAt(level);
  const bool narrow = mixed && isNarrow(level.bits());
  std::vector<std::string> files{"cl/port/integer.cl", "cl/port/wave.cl", "cl/tf/wide.cl"};
  if (mixed) {
    files.insert(files.end(), {"cl/tf/barrett.cl", narrow ? "cl/tf/barrett_narrow.cl" : "cl/tf/barrett_wide.cl"});
  } else {
    files.emplace_back("cl/tf/montgomery.cl");
  }
  files.insert(files.end(), {"cl/tf/sieve.cl", "cl/tf/search.cl"});
  return {
      .prelude = fmt::format("#define GROUP_SIZE {}\n#define SEGMENT_WORDS {}\n#define PATTERNS {}\n#define BATCH {}\n"
                             "#define BUNDLE {}\n#define MAX_HITS {}\n#define COUNTERS {}\n#define BY_FOURS {:d}\n{}{}",
                             groupSize, segmentWords, Sieve::patterns, batch, bundle, maxHits, counters,
                             byFours && narrow, mixed ? barrettPrelude(level.bits()) : montgomeryPrelude(level.bits()),
                             unrolled ? chainPrelude(level.exponent(), chain(level)) : chainPrelude(0, {.steps = 1})),
      .files = std::move(files),
      .maxRegisters = maxRegisters};
}

mpz_class TfMethod::power(const Level& level, const mpz_class& q) const {
  const mpz_class base = isMixedAt(level) ? mpz_class(2) : mpz_class((q + 1) / 2);
  return powerModulo(base, level.exponent(), q);
}

}  // namespace nightjar
