#include "ibdwt/tables/roots.h"

#include <bit>
#include <numbers>

#include "ibdwt/tables/gaussian.h"

namespace nightjar {
namespace {

// For when millions of roots are wanted: each is a product from two short tables.
template <class Number>
class Roots {
 public:
  Roots(u32 order, Number (*rootOf)(u64 k, u64 order)) : order_(order) {
    for (u32 k = 0; k < std::min(split, order); ++k) low_.push_back(rootOf(k, order));
    for (u32 k = 0; k < order; k += split) high_.push_back(rootOf(k, order));
  }

  Number operator()(u64 k) const { return high_[k % order_ / split] * low_[k % order_ % split]; }

 private:
  static constexpr u32 split = 4096;

  u32 order_;
  std::vector<Number> low_, high_;
};

Table tabulateDoubles(u32 order, const std::vector<Root>& wanted, u32 divisor) {
  const Roots roots(order, root);
  Table table;
  for (const auto [power, form] : wanted) {
    Precise w = roots(power);
    if (form == Root::nearOne) w -= 1;
    if (form == Root::divided) w /= divisor;
    for (const long double part : {w.real(), w.imag()}) table.push_back(std::bit_cast<u64>(static_cast<double>(part)));
  }
  return table;
}

template <u32 Bits>
std::vector<Gaussian<Bits>> rootsInField(u32 order, const std::vector<Root>& wanted, u32 divisor) {
  const Roots roots(order, Gaussian<Bits>::root);
  const auto inverse = Gaussian<Bits>::inverseOf(divisor);
  std::vector<Gaussian<Bits>> all;
  all.reserve(wanted.size());
  for (const auto [power, form] : wanted) all.push_back(form == Root::divided ? roots(power) * inverse : roots(power));
  return all;
}

template <u32 Bits>
std::vector<Gaussian<Bits>> seventhsInField() {
  using Field = Gaussian<Bits>;
  std::vector<Field> all;
  for (const Field sign : {Field{1}, Field{Field::q - 1}}) {
    const auto k = [&](u32 power) {
      return (Field::root(power, 7) + sign * Field::root(7 - power, 7)) * Field::inverseOf(2);
    };
    const Field mean = (k(1) + k(2) + k(4)) * Field::inverseOf(3);
    all.insert(all.end(), {k(1) - mean, k(2) - mean, k(4) - mean, mean});
  }
  return all;
}

// As cl/ring/m61.cl holds an element, or a factor.
std::array<u64, 2> parts61(Gaussian<61> z, Held held) {
  constexpr u64 q = Gaussian<61>::q;
  const auto balanced = [](u64 x) { return x > q / 2 ? x - q : x; };
  if (held == Held::asElems) return {balanced(z.x), balanced(z.y)};

  const auto lifted = [](u64 x) { return (x + (u64{1} << 60) + (1U << 30)) % q; };
  const auto low = [&](u64 x) { return static_cast<u32>(lifted(x) % (1U << 31)) - (1U << 30); };
  const auto high = [&](u64 x) { return static_cast<u32>(lifted(x) >> 31) - (1U << 29); };
  return {(low(z.x) - low(z.y)) | u64{high(z.x) - high(z.y)} << 32, low(z.y) | u64{high(z.y)} << 32};
}

Table interleave(NumberType type, const std::vector<Gaussian<61>>& large, const std::vector<Gaussian<31>>& small,
                 Held held) {
  Table table;
  for (std::size_t i = 0; i < large.size(); ++i) {
    for (const u64 part : parts61(large[i], held)) table.push_back(part);
    if (type == NumberType::m31m61) table.push_back((small[i].x | small[i].y << 32) * (held == Held::asElems ? 1 : 2));
  }
  return table;
}

}  // namespace

Precise root(u64 k, u64 order) {
  const long double turns = static_cast<long double>(k % order) / static_cast<long double>(order);
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns);
}

Table tabulate(NumberType type, u32 order, const std::vector<Root>& roots, u32 divisor, Held held) {
  if (!isExact(type)) return tabulateDoubles(order, roots, divisor);
  return interleave(type, rootsInField<61>(order, roots, divisor), rootsInField<31>(order, roots, divisor), held);
}

std::vector<Root> firstRoots(u32 count) {
  std::vector<Root> roots(count);
  for (u32 k = 0; k < count; ++k) roots[k].power = k;
  return roots;
}

u32 oddNegator(u32 order) {
  const u32 odd = oddPart(order);
  u32 multiplier = 1;
  while ((multiplier + 1) % odd != 0) multiplier += order / odd;
  return multiplier;
}

void appendBackward(std::vector<Root>& roots, u32 order) {
  const u64 multiplier = oddNegator(order);
  for (std::size_t i = 0, count = roots.size(); i < count; ++i) {
    roots.push_back({roots[i].power % order * multiplier, roots[i].form});
  }
}

Table seventhFactors(NumberType type) {
  return interleave(type, seventhsInField<61>(), seventhsInField<31>(), Held::asFactors);
}

}  // namespace nightjar
