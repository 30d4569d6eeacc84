#include "ibdwt/tables/roots.h"

#include <bit>

#include "ibdwt/tables/precise.h"

namespace nightjar {
namespace {

// For when millions of roots are wanted: each is a product from two short tables.
template <class Number>
class Roots {
 public:
  template <class RootOf>
  Roots(u32 order, RootOf rootOf) : order_(order), low_{rootOf(0), rootOf(1)} {
    while (low_.size() < std::min(split, order)) low_.push_back(low_.back() * low_[1]);
    for (u32 k = 0; k < order; k += split) high_.push_back(rootOf(k));
  }

  Number operator()(u64 k) const { return high_[k % order_ / split] * low_[k % order_ % split]; }

 private:
  static constexpr u32 split = 4096;

  u32 order_;
  std::vector<Number> low_, high_;
};

void append(Table& table, Field field, std::array<u64, 2> components) {
  if (traitsOf(field).slices == 2) table.insert(table.end(), components.begin(), components.end());
  if (traitsOf(field).slices == 1) table.push_back(static_cast<u32>(components[0]) | components[1] << 32);
}

Table tabulateRounded(Field field, u32 order, const std::vector<Root>& wanted, u32 divisor) {
  const Roots<PreciseComplex> roots(order, [&](u64 k) { return complexRoot(k, order); });
  const auto bits = [&](Precise x) {
    return field == Field::fp64 ? std::bit_cast<u64>(x.to<double>()) : std::bit_cast<u32>(x.to<float>());
  };
  Table table;
  for (const auto [power, form] : wanted) {
    PreciseComplex w = roots(power);
    if (form == Root::nearOne) w.x = w.x - 1;
    if (form == Root::divided) w = {w.x / divisor, w.y / divisor};
    append(table, field, {bits(w.x), bits(w.y)});
  }
  return table;
}

Table tabulateExact(const Part& part, u32 order, const std::vector<Root>& wanted, u32 divisor, Held held) {
  const Roots<Gaussian> roots(order, [first = firstRoot(part, order)](u64 k) { return first.power(k); });
  const Gaussian inverse = Gaussian::inverseOf(part.modulus, divisor);
  Table table;
  for (const auto [power, form] : wanted) {
    const Gaussian w = form == Root::divided ? roots(power) * inverse : roots(power);
    append(table, part.field, componentsOf(part.field, w, held));
  }
  return table;
}

// The two limbs of cl/ring/m61.cl, in the halves of a slice.
std::array<u32, 2> limbs61(u64 x, u64 q) {
  const u64 lifted = (x + (u64{1} << 60) + (1U << 30)) % q;
  return {static_cast<u32>(lifted % (1U << 31)) - (1U << 30), static_cast<u32>(lifted >> 31) - (1U << 29)};
}

}  // namespace

// Each case follows `factorOf` in cl/ring/exact.cl, with the realFactor and mixFactors of its field.
std::array<u64, 2> componentsOf(Field field, const Gaussian& z, Held held) {
  const u64 q = z.q;
  if (field == Field::m31) return held == Held::asElems ? std::array{z.x, z.y} : std::array{2 * z.x, 2 * z.y};
  const u32 montgomeryShift = field == Field::smallPrime ? 32 : 0;
  const auto x = static_cast<u64>(balanced((z.x << montgomeryShift) % q, q));
  const auto y = static_cast<u64>(balanced((z.y << montgomeryShift) % q, q));
  if (held == Held::asElems) return {x, y};
  if (field == Field::smallPrime) return {x - y, y};
  const auto f = limbs61(z.x, q);
  const auto g = limbs61(z.y, q);
  return {(f[0] - g[0]) | u64{f[1] - g[1]} << 32, g[0] | u64{g[1]} << 32};
}

Table tabulate(std::span<const Part> parts, u32 order, const std::vector<Root>& roots, u32 divisor, Held held) {
  std::vector<Table> planes;
  for (const Part& part : parts) {
    planes.push_back(part.traits().rounds() ? tabulateRounded(part.field, order, roots, divisor)
                                            : tabulateExact(part, order, roots, divisor, held));
  }
  Table table;
  for (std::size_t entry = 0; entry < roots.size(); ++entry) {
    for (const Table& plane : planes) {
      const std::size_t slices = plane.size() / roots.size();
      for (std::size_t i = 0; i < slices; ++i) table.push_back(plane[entry * slices + i]);
    }
  }
  return table;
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

}  // namespace nightjar
