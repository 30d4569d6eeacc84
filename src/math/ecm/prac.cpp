#include "math/ecm/prac.h"

#include <algorithm>
#include <array>
#include <numbers>

namespace nightjar {
namespace {

// Subtractions are the cheapest steps, and go on for as long as the continued fraction of start / prime has only ones.
// So these are the fraction with only ones, and those that have a single two.
constexpr std::array<double, 16> pracRatios = [] {
  std::array<double, 16> ratios{1 / std::numbers::phi};
  double ratio = 1 / (2 + ratios[0]);
  for (std::size_t i = 1; i < ratios.size(); ++i) ratios[i] = ratio = 1 / (1 + ratio);
  return ratios;
}();

u32 pracProducts(u64 prime, u64 start) {
  u32 products = productsToDouble + productsToAdd;
  forEachPracStep(prime, start, [&](PracStep step) {
    if (step != PracStep::swap) products += productsToAdd + (step == PracStep::subtract ? 0 : productsToDouble);
  });
  return products;
}

}  // namespace

PracChain shortestPracChain(u64 prime) {
  PracChain best{.products = ~u32{0}};
  u64 tried = 0;
  for (const double ratio : pracRatios) {
    const auto below = static_cast<u64>(ratio * static_cast<double>(prime));
    if (std::exchange(tried, below) == below) continue;
    for (const u64 near : {below, below + 1}) {
      const u64 start = std::clamp(near, prime / 2 + 1, prime - 1);
      if (const u32 products = pracProducts(prime, start); products < best.products) best = {start, products};
    }
  }
  return best;
}

}  // namespace nightjar
