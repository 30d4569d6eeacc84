#include "tf/method.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "math/mersenne.h"
#include "tf/sieve.h"

namespace nightjar {
namespace {

// From x = 2^start, `steps` squarings, of which those marked in `doublings` also double; the first is the highest bit.
std::string chain(u64 start, u32 steps, u64 doublings) {
  return fmt::format("#define START_UPPER {:#x}\n#define START_LOW {}u\n#define STEPS {}\n#define DOUBLINGS {}u\n",
                     start < 32 ? 0 : u64{1} << (start - 32), start < 32 ? u64{1} << start : 0, steps, doublings);
}

// A step takes R / 2^f to R / 2^(2f - doubling), which is 2^-p once f is p + log2(R). So no division is needed.
std::string montgomeryPrelude(const Level& level) {
  const auto [limbs, limbBits] = level.bits() + 3 <= 90 ? std::pair(3U, 30U) : std::pair(4U, 25U);
  const u64 radixBits = u64{limbs} * limbBits;
  const u64 goal = level.exponent() + radixBits;
  u32 steps = 0;
  while (ceilDiv(goal, u64{1} << steps) > radixBits) ++steps;
  const u64 first = ceilDiv(goal, u64{1} << steps);
  return fmt::format("#define LIMBS {}\n#define LIMB_BITS {}\n", limbs, limbBits) +
         chain(radixBits - first, steps, (first << steps) - goal);
}

// The start is as large as keeps the first quotient within split + 52 bits. The square of a residue's low part may be
// left out where it moves a quotient by at most 1/8.
std::string barrettPrelude(const Level& level) {
  const u32 lowBits = level.bits() - 1;
  const u32 split = std::max(level.bits() - 50, 32U);
  const u32 largestStart = std::min((50 + split + lowBits) / 2, 94U);
  u32 steps = 0;
  while (level.exponent() >> steps > largestStart) ++steps;
  return fmt::format("#define SPLIT {}\n#define SQUARE_LOW_PART {:d}\n", split, 2 * split + 4 > lowBits) +
         chain(level.exponent() >> steps, steps, level.exponent() & ((1U << steps) - 1));
}

}  // namespace

// Several groups share a multiprocessor, so that some test while others sieve.
TfMethod TfMethod::on(const Capabilities& device, Arithmetic arithmetic) {
  const bool roomy = device.localBytes >= 160 << 10;
  const u32 groupSize = std::min(device.nvidiaArchitecture != 0 ? 512U : 256U, std::bit_floor(device.maxGroupSize));
  const u32 bytes = device.gpu && roomy ? device.localBytes / 3 - 2048 : std::min(device.localBytes, 32U << 10) - 1024;
  const u32 segmentWords = bytes / 4 / groupSize * groupSize;
  return {arithmetic, groupSize, segmentWords, std::bit_ceil(segmentWords * 32) * 4, 40};
}

bool TfMethod::isMixedAt(const Level& level) const {
  return arithmetic == Arithmetic::mixed && level.bits() > 60 && level.bits() <= 94;
}

Source TfMethod::source(const Level& level) const {
  const bool mixed = isMixedAt(level);
  return {.prelude = fmt::format("#define EXPONENT {}u\n#define GROUP_SIZE {}\n#define SEGMENT_WORDS {}\n"
                                 "#define PATTERNS {}\n#define BATCH {}\n#define MAX_HITS {}\n#define COUNTERS {}\n{}",
                                 level.exponent(), groupSize, segmentWords, Sieve::patterns, batch, maxHits, counters,
                                 mixed ? barrettPrelude(level) : montgomeryPrelude(level)),
          .files = {"cl/port/integer.cl", "cl/port/wave.cl", "cl/tf/wide.cl",
                    mixed ? "cl/tf/barrett.cl" : "cl/tf/montgomery.cl", "cl/tf/sieve.cl", "cl/tf/search.cl"},
          .maxRegisters = maxRegisters};
}

mpz_class TfMethod::power(const Level& level, const mpz_class& q) const {
  const mpz_class base = isMixedAt(level) ? mpz_class(2) : mpz_class((q + 1) / 2);
  return powerModulo(base, level.exponent(), q);
}

}  // namespace nightjar
