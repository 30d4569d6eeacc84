#include "math/pm1/bounds.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace nightjar {
namespace {

constexpr u32 dickmanStepsPerUnit = 512;
constexpr u32 dickmanEnd = 20;  // where it is below 1e-28

// u * rho(u) is the integral of rho over [u - 1, u]. This form, unlike the differential one, keeps its relative error.
std::vector<double> tabulateDickman() {
  std::vector<double> rho(dickmanEnd * dickmanStepsPerUnit + 1, 1);
  for (std::size_t i = dickmanStepsPerUnit + 1; i < rho.size(); ++i) {
    double sum = rho[i - dickmanStepsPerUnit] / 2;
    for (std::size_t k = i - dickmanStepsPerUnit + 1; k < i; ++k) sum += rho[k];
    rho[i] = sum / (static_cast<double>(i) - 0.5);
  }
  return rho;
}

template <class Function>
double integrate(double from, double to, u32 pieces, Function function) {
  if (to <= from) return 0;
  const double width = (to - from) / pieces;
  double sum = 0;
  for (u32 i = 0; i < pieces; ++i) sum += function(from + (i + 0.5) * width);
  return sum * width;
}

}  // namespace

u64 toTwoDigits(double value) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(value)) - 1));
  return static_cast<u64>(std::round(value / unit) * unit);
}

double dickman(double u) {
  static const std::vector<double> rho = tabulateDickman();
  if (u < 0 || u >= dickmanEnd) return 0;
  const double place = u * dickmanStepsPerUnit;
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(rho[below], rho[below + 1], place - static_cast<double>(below));
}

double smoothChance(double bits, Bounds bounds) {
  const double b1Bits = std::log2(bounds.b1);
  const double reach = std::log2(bounds.b2) / b1Bits;
  const double u = bits / b1Bits;
  return dickman(u) + integrate(1, std::min(reach, u), 16, [&](double t) { return dickman(u - t) / t; });
}

// About db / b factors have from b to b + db bits, and a factor 2kp + 1 is found if k is smooth enough.
double factorChance(u32 exponent, double tfBits, Bounds bounds) {
  constexpr double largestBits = 220;
  const double knownBits = std::log2(2.0 * exponent);
  const double expected = integrate(std::max(tfBits, knownBits), largestBits, 200,
                                    [&](double bits) { return smoothChance(bits - knownBits, bounds) / bits; });
  return -std::expm1(-expected);
}

double usualTfBits(u32 exponent) { return std::round(76 + 3 * std::log2(exponent / 1e8)); }

Bounds chooseBounds(const BoundsWanted& wanted, const std::function<double(Bounds)>& stage2Cost) {
  // Where no P-1 at all would save time, the one that was asked for should still be more than a gesture.
  const double leastB1 = std::max(1000.0, wanted.exponent / 1000.0);
  constexpr double leastRatio = 10;
  const auto boundsAt = [&](double b1, double b2) {
    Bounds bounds{.b1 = wanted.b1.value_or(toTwoDigits(std::clamp(b1, leastB1, 1e9)))};
    if (wanted.b2 && !wanted.b1 && *wanted.b2 >= 2) bounds.b1 = std::min(bounds.b1, *wanted.b2);
    b2 = std::clamp(b2, leastRatio * static_cast<double>(bounds.b1), 1e14);
    const u64 freeB2 = wanted.ratio ? bounds.b1 * *wanted.ratio : toTwoDigits(b2);
    bounds.b2 = std::max(bounds.b1, wanted.b2.value_or(freeB2));
    return bounds;
  };
  const auto saving = [&](Bounds bounds) {
    const auto chance = [&](u64 b2) { return factorChance(wanted.exponent, wanted.tfBits, {bounds.b1, b2}); };
    const double stage1 = std::numbers::log2e * static_cast<double>(bounds.b1);
    const double stage2 = bounds.b2 > bounds.b1 ? (1 - chance(bounds.b1)) * stage2Cost(bounds) : 0;
    return chance(bounds.b2) * wanted.testsSaved * wanted.exponent - stage1 - stage2;
  };

  // The optimum is broad and single, so climb towards it in ever shorter strides.
  const double firstB1 = wanted.b1 ? static_cast<double>(*wanted.b1) : std::max(leastB1, wanted.exponent / 200.0);
  Bounds best = boundsAt(firstB1, 30 * firstB1);
  double bestSaving = saving(best);
  for (double stride = 2; stride > 1.05;) {
    const Bounds from = best;
    for (const double b1Times : {1 / stride, 1.0, stride}) {
      for (const double b2Times : {1 / stride, 1.0, stride}) {
        const Bounds next = boundsAt(static_cast<double>(from.b1) * b1Times, static_cast<double>(from.b2) * b2Times);
        if (next == from) continue;
        if (const double nextSaving = saving(next); nextSaving > bestSaving) {
          best = next;
          bestSaving = nextSaving;
        }
      }
    }
    if (best == from) stride = std::sqrt(stride);
  }
  return best;
}

}  // namespace nightjar
