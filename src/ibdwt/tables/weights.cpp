// The irrational-base transform (Crandall and Fagin, 1994) cuts p bits into n words. Word j starts at bit
// ceil(j p / n), and has the weight 2^(f / n), where its *fraction* f = -j p modulo n is what the ceiling adds, in
// n-ths. A cyclic convolution of weighted words is then a product modulo 2^p - 1.
//
// A kernel sees j as a sum of three: its thread's first word, its tile's, and a step that is the same for all threads.
// Fractions add modulo n, so the weight is the product of three tabulated ones, halved for each time that the sum
// wraps.
#include "ibdwt/tables/weights.h"

#include <bit>
#include <cmath>
#include <span>

#include "ibdwt/tables/gaussian.h"
#include "ibdwt/tables/precise.h"

namespace nightjar {
namespace {

// One part's weight 2^(fraction / words), and its inverse times gain / loss.
struct Wanted {
  u64 fraction, words, gain, loss;
};

template <class T>
void append(std::vector<std::byte>& bytes, const T& value) {
  const auto raw = std::as_bytes(std::span(&value, 1));
  bytes.insert(bytes.end(), raw.begin(), raw.end());
}

// The weight is divided by 2^bit. Its inverse is multiplied by 2^exponent and divided by `moduli`. Each is rounded
// once.
template <class Real>
std::array<Real, 2> roundedWeight(const Wanted& wanted, int bit, int exponent, std::span<const Part> moduli) {
  const Precise power = Precise::ratio(wanted.fraction, wanted.words);
  Precise down = powerOfTwo(Precise(0) - power);
  const auto scale = [&](u64 n, bool divides) {
    const int width = static_cast<int>(std::bit_width(n)) - 1;
    down = down * (divides ? Precise::ratio(u64{1} << width, n) : Precise::ratio(n, u64{1} << width));
    exponent += divides ? -width : width;
  };
  scale(wanted.gain, false);
  scale(wanted.loss, true);
  for (const Part& part : moduli) scale(part.modulus, true);
  return {std::ldexp(powerOfTwo(power).to<Real>(), -bit), std::ldexp(down.to<Real>(), exponent)};
}

// Modulo 2^bits - 1, the weight is 2^up, where up * words = fraction modulo `bits`.
std::array<u16, 2> rotations(const Wanted& wanted, u32 bits) {
  u32 up = 1;
  while (up * wanted.words % bits != wanted.fraction % bits) ++up;
  const int gainBits = std::countr_zero(wanted.gain) - std::countr_zero(wanted.loss);
  return {static_cast<u16>(up), static_cast<u16>((static_cast<u32>(gainBits) + 3 * bits - up) % bits)};
}

// The order of 2 divides (q - 1) / 2, so 2^(1 / words) is a power of 2 too. `up` and `down` are further factors.
std::array<ShoupConstant, 2> smallPrimeWeight(const Wanted& wanted, const Gaussian& up, const Gaussian& down) {
  const u64 q = up.q;
  const u64 order = (q - 1) / 2;
  u64 multiple = 1;  // becomes 1 / words modulo `order`, a prime factor at a time
  for (u64 rest = wanted.words, factor = 2; rest > 1;) {
    if (rest % factor != 0) {
      ++factor;
      continue;
    }
    while (multiple % factor != 0) multiple += order;
    multiple /= factor;
    rest /= factor;
  }
  const Gaussian weight = Gaussian::real(q, 2).power(Gaussian::Wide{multiple} * wanted.fraction);
  const Gaussian inverse = Gaussian::inverseOf(q, weight.x * (wanted.loss % q)) * Gaussian::real(q, wanted.gain);
  return {shoupConstant((weight * up).x, q), shoupConstant((inverse * down).x, q)};
}

}  // namespace

Weights::Weights(const Plan& plan, u32 exponent) : plan_(plan), parts_(plan.parts()), exponent_(exponent) {}

u64 Weights::fractionOf(u64 word) const {
  const u64 words = plan_.words();
  return (words - word * exponent_ % words) % words;
}

// In units of 2^-31, rounded up so that sums wrap just when they should.
u32 Weights::roundedFractionOf(u64 word) const {
  return static_cast<u32>(ceilDiv(fractionOf(word) << 31, plan_.words()));
}

void Weights::appendWeight(std::vector<std::byte>& bytes, u64 word, Scale scale) const {
  const Wanted wanted{fractionOf(word), plan_.words(), scale.gain, scale.ofThread ? plan_.points() : 1};
  const NumberTraits& traits = traitsOf(plan_.type());
  const int bit = static_cast<int>(scale.bit);
  for (std::size_t i = 0; const Part& part : parts_) {
    const auto earlier = std::span(parts_).first(scale.ofThread ? i++ : 0);  // Garner's method divides by their moduli
    const u64 q = part.modulus;
    switch (part.field) {
      case Field::fp64: append(bytes, roundedWeight<double>(wanted, bit, bit, {})); break;
      case Field::fp32:
        // Both factors of a product lack their dropped bits. A plain word then comes out too large, but still rounds to
        // no multiple of the moduli.
        append(bytes, roundedWeight<float>(wanted, 0, scale.ofThread ? 2 * static_cast<int>(traits.droppedBits()) : 0,
                                           earlier));
        break;
      case Field::m61:
      case Field::m31: append(bytes, rotations(wanted, part.traits().mersenneBits)); break;
      case Field::smallPrime: {
        // Into Montgomery's form and out of it; and the two products that join three weights each double them.
        const Gaussian radix = Gaussian::real(q, scale.ofThread ? u64{1} << 32 : 1);
        const Gaussian up =
            Gaussian::real(q, scale.ofThread ? 1 << 30 : 1) * radix.power(traits.reducesWords() ? 1 : 0);
        append(bytes, smallPrimeWeight(wanted, up, Gaussian::inverseOf(q, radix.x * productModulo(earlier, q))));
      }
    }
  }
}

std::vector<std::byte> Weights::positions() const {
  std::vector<std::byte> bytes;
  const auto add = [&](u64 word, Scale scale) {
    const std::size_t end = bytes.size() + CarryLayout(plan_.columns).positionBytes;
    appendWeight(bytes, word, scale);
    append(bytes, roundedFractionOf(word));
    bytes.resize(end);
  };
  for (u64 row = 0; row < plan_.columns.innerThreads(); ++row) add(2 * row * plan_.width(), {.ofThread = true});
  for (u64 tile = 0; tile < plan_.tiles(); ++tile) add(2 * tile * plan_.columns.sequences, {});
  return bytes;
}

std::vector<std::byte> Weights::steps(u32 gain) const {
  const u32 run = 2 * plan_.columns.sequences;
  std::vector<std::byte> bytes;
  std::vector<u64> starts;
  for (u64 d = 0; d < plan_.columns.inner; ++d) {
    const u64 first = 2 * d * plan_.columns.innerThreads() * plan_.width();
    for (u32 e = 0; e <= run; ++e) {
      const u32 bit = firstBit(first + e) - firstBit(first);
      const u32 fraction = roundedFractionOf(first + e);
      if (e < run) appendWeight(bytes, first + e, {.gain = gain, .bit = bit});

      // Each in the form that unitOf takes, in cl/weights/.
      starts.push_back(usesFp64(plan_.type())
                           ? std::bit_cast<u64>(std::ldexp(0x1p53, static_cast<int>(bit))) - ((fraction + u64{1}) << 21)
                           : fraction | u64{bit} << 32);
    }
  }
  for (const u64 start : starts) append(bytes, start);
  return bytes;
}

Weights::CarryAffine Weights::locate(const Affine& affine) const {
  const bool doubles = usesFp64(plan_.type());
  const u64 times = doubles ? std::bit_cast<u64>(static_cast<double>(affine.times)) : affine.times;
  if (!affine.minusBit) return {.times = times, .minusTile = plan_.tiles()};
  const u32 word = static_cast<u32>(u64{*affine.minusBit} * plan_.words() / exponent_);
  const u32 row = word / (2 * plan_.width());
  const u32 column = word % (2 * plan_.width());
  const u32 run = 2 * plan_.columns.sequences;

  // In FP64 the bits of a run count from that of its step, after the thread's first word.
  const u32 step = 2 * (row - row % plan_.columns.innerThreads()) * plan_.width();
  const i64 bit = i64{*affine.minusBit} - firstBit(step) - firstBit(word - column % run - step);
  return {.times = times,
          .minusTile = column / run,
          .minusRow = row,
          .minusWord = column % run,
          .subtrahend = doubles ? std::bit_cast<u64>(std::ldexp(1.0, static_cast<int>(bit)))
                                : u64{1} << (*affine.minusBit - firstBit(word))};
}

}  // namespace nightjar
