#include "math/ecm/costs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "math/ecm/prac.h"
#include "math/pm1/wheel.h"

namespace nightjar {
namespace {

constexpr double productsToScale = 4;  // a point, to its group's denominator

// All but the babies' share in each group, which depends on its size.
double fixedProducts(Bounds bounds, const EcmShape& shape, double giants) {
  const double reach = 0.5 * shape.d * shape.babies / halfTotient(shape.d);
  const double ladders = (productsToAdd + productsToDouble) * std::log2(bounds.b2);
  return estimatePairs(std::max<u64>(bounds.b1, largestWheelPrime), bounds.b2, shape.pairs()).products + ladders +
         productsToAdd * (reach / 2 + giants) + productsToScale * (shape.babies + giants);
}

}  // namespace

u64 nominalStage1Products(u64 b1) { return b1 * 64 / 5; }

u64 nominalStage2Products(Bounds bounds) {
  if (bounds.b2 <= bounds.b1) return 0;
  return 1 + static_cast<u64>(0.8 * static_cast<double>(bounds.b2 - bounds.b1) / std::log(bounds.b2));
}

EcmShape cheapestEcmShape(Bounds bounds, u32 registers) {
  if (bounds.b2 <= std::max<u64>(bounds.b1, largestWheelPrime)) return {};
  // Memory is not spent for the last percent.
  const auto price = [](const EcmShape& shape) { return shape.products * (1 + shape.registers() / 10'000.0); };
  EcmShape best{.products = INFINITY};
  for (const u32 d : {6U, 12U, 18U, 30U, 60U, 90U, 120U, 210U, 330U, 420U, 630U, 840U, 1050U, 1470U, 2310U, 4620U}) {
    const double giants = static_cast<double>(bounds.b2 - std::max(bounds.b1, bounds.b2 / relocator(d))) / d + 1;
    for (const u32 halves : {2U, 3U, 4U, 6U, 8U, 12U}) {
      EcmShape shape{.d = d, .babies = halfTotient(d) * halves / 2};
      if (shape.registers() > registers) break;
      const double fixed = fixedProducts(bounds, shape, giants);
      for (; shape.registers() <= registers; shape.group += 1 + shape.group / 4) {
        shape.products = fixed + (giants + shape.babies / 2.0) * shape.babies / shape.group;
        if (price(shape) < price(best)) best = shape;
      }
    }
  }
  return best;
}

u32 digitLevel(u64 b1) {
  constexpr std::array usualB1{150.0, 2e3, 11e3, 5e4, 25e4, 1e6, 3e6, 11e6, 43e6, 11e7, 26e7, 85e7, 29e8};  // from 10
  const auto distance = [&](double usual) { return std::abs(std::log(static_cast<double>(b1) / usual)); };
  return 10 + 5 * static_cast<u32>(std::ranges::min_element(usualB1, {}, distance) - usualB1.begin());
}

// The orders of Suyama's curves are as often smooth as numbers 23 times smaller (Montgomery, 1992). Numbers near n are
// as often smooth as all those up to n e^gamma, which is what Dickman's function counts.
double curvesToCover(u32 digits, Bounds bounds) {
  return 1 / std::min(1.0, smoothChance((digits - 0.5) * std::log2(10) - std::log2(23 / std::exp(std::numbers::egamma)),
                                        bounds));
}

u64 chooseEcmB2(u64 b1) {
  const auto effort = [b1](u64 b2) {
    const double stage2 = cheapestEcmShape({b1, b2}, EcmShape::mostRegisters).products;
    return (static_cast<double>(nominalStage1Products(b1)) + stage2) * curvesToCover(digitLevel(b1), {b1, b2});
  };
  std::vector<u64> candidates;
  for (const double ratio : {10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250, 300, 400})
    candidates.push_back(toTwoDigits(ratio * static_cast<double>(b1)));
  return std::ranges::min(candidates, {}, effort);
}

}  // namespace nightjar
