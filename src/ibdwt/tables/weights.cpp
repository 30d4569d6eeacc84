#include "ibdwt/tables/weights.h"

#include <bit>
#include <cmath>
#include <span>

namespace nightjar {

namespace {

Weights::Weight doubleWeight(u64 fraction, u64 words, long double gain, int bit) {
  const long double weight =
      std::ldexp(std::exp2(static_cast<long double>(fraction) / static_cast<long double>(words)), -bit);
  return {std::bit_cast<u64>(static_cast<double>(weight)), std::bit_cast<u64>(static_cast<double>(gain / weight))};
}

// Modulo 2^bits - 1, the weight 2^(fraction / words) is 2^up, where up * words = fraction modulo `bits`.
u64 rotations(u64 fraction, u64 words, int gainBits, u64 bits) {
  u64 up = 1;
  while (up * words % bits != fraction % bits) ++up;
  const u64 down = (static_cast<u64>(gainBits) + 3 * bits - up) % bits;
  return up | down << 32;
}

}  // namespace

Weights::Position Weights::at(u64 word, u32 gain, u32 loss, int bit) const {
  const u64 words = plan_.words();
  const u64 fraction = (words - word * exponent_ % words) % words;
  const int gainBits = std::countr_zero(gain) - std::countr_zero(loss);
  return {isExact(plan_.type())
              ? Weight{rotations(fraction, words, gainBits, 61), rotations(fraction, words, gainBits, 31)}
              : doubleWeight(fraction, words, static_cast<long double>(gain) / loss, bit),
          static_cast<u32>(ceilDiv(fraction << 31, words))};
}

std::vector<Weights::Position> Weights::positions() const {
  std::vector<Position> table;
  for (u64 row = 0; row < plan_.columns.innerThreads(); ++row) {
    table.push_back(at(2 * row * plan_.width(), 1, plan_.points()));
  }
  for (u64 tile = 0; tile < plan_.tiles(); ++tile) table.push_back(at(2 * tile * plan_.columns.sequences, 1, 1));
  return table;
}

std::vector<std::byte> Weights::steps(u32 gain) const {
  const u32 run = 2 * plan_.columns.sequences;
  std::vector<Weight> weights;
  std::vector<u64> starts;
  for (u64 d = 0; d < plan_.columns.inner; ++d) {
    const u64 first = 2 * d * plan_.columns.innerThreads() * plan_.width();
    for (u32 e = 0; e <= run; ++e) {
      const u32 bit = firstBit(first + e) - firstBit(first);
      const Position step = at(first + e, gain, 1, static_cast<int>(bit));
      if (e < run) weights.push_back(step.weight);
      starts.push_back(isExact(plan_.type()) ? step.fraction | u64{bit} << 32
                                             : std::bit_cast<u64>(std::ldexp(0x1p53, static_cast<int>(bit))) -
                                                   ((step.fraction + u64{1}) << 21));
    }
  }

  std::vector<std::byte> bytes;
  for (const auto part : {std::as_bytes(std::span(weights)), std::as_bytes(std::span(starts))}) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

Weights::CarryAffine Weights::locate(const Affine& affine) const {
  const bool exact = isExact(plan_.type());
  const u64 times = exact ? affine.times : std::bit_cast<u64>(static_cast<double>(affine.times));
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
          .minus = exact ? u64{1} << (*affine.minusBit - firstBit(word))
                         : std::bit_cast<u64>(std::ldexp(1.0, static_cast<int>(bit)))};
}

}  // namespace nightjar
