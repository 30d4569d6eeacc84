#include "ibdwt/plan/planner.h"

#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "ibdwt/plan/capacity.h"

namespace nightjar {
namespace {

constexpr u32 shortestLength = 512;

// Below this a squaring takes no longer than its launches, so a few lengths, each compiled once, serve all exponents.
constexpr u32 coarseBelow = 1 << 16;

bool isOffered(const Plan& plan) {
  if (plan.words() >= coarseBelow) return true;
  return std::has_single_bit(plan.words()) && plan.words() >= shortestLength && plan.middle == 1 &&
         plan.columns.sequences == 2 && plan.columns.values() <= 8 && plan.rows.values() <= 8;
}

std::vector<CostedShape> costed(const std::vector<Shape>& shapes, const DeviceProfile& device) {
  std::vector<CostedShape> all;
  all.reserve(shapes.size());
  for (const Shape& shape : shapes) all.push_back({shape, groupCost(shape.pass, device)});
  return all;
}

}  // namespace

bool Demand::carriesFit(const Plan& plan) const { return carryShape(plan, exponent, headroomBits).has_value(); }

double Demand::spareBits(u32 words, NumberType type) const {
  return maxBitsPerWord(words, type) - headroomBits - static_cast<double>(exponent) / words;
}

bool Demand::isMetBy(const Plan& plan) const {
  return plan.words() >= minWords && spareBits(plan.words(), plan.type()) >= 0 && carriesFit(plan);
}

Planner::Planner(DeviceProfile device, NumberType type)
    : device_(std::move(device)),
      type_(type),
      columns_(costed(columnShapes(device_, type), device_)),
      rows_(costed(rowShapes(device_, type), device_)) {}

u32 Planner::shortestFor(const Demand& demand) const {
  u32 shortest = std::max({demand.minWords, demand.exponent / traitsOf(type_).mostBits, shortestLength});
  const auto isTooShort = [&](u32 words) {
    return idealBitsPerWord(words, type_) - demand.headroomBits < static_cast<double>(demand.exponent) / words;
  };
  while (isTooShort(shortest + shortest / 256)) shortest += shortest / 256;
  return shortest;
}

std::vector<RankedPlan> Planner::best(const Demand& demand, std::size_t count) const {
  const u32 shortest = shortestFor(demand);
  std::vector<RankedPlan> chosen;
  std::set<std::array<u32, 5>> kinds;
  for (const RankedPlan& ranked : between(shortest, shortest * (shortest < coarseBelow ? 2.1 : 1.2))) {
    const Plan& plan = ranked.plan;
    if (chosen.size() == count) break;
    if (kinds.insert({plan.height(), plan.columns.sequences, plan.columns.inner, plan.rows.length(), plan.middle})
            .second &&
        demand.isMetBy(plan)) {
      chosen.push_back(complete(ranked));
    }
  }
  return chosen;
}

std::optional<RankedPlan> Planner::ofLength(u32 words) const {
  words = std::max(words, shortestLength);
  std::vector<RankedPlan> plans = between(words, words * (words < coarseBelow ? 2 : 1.2));
  std::map<u32, bool> hasParts;  // by length
  std::erase_if(plans, [&](const RankedPlan& ranked) {
    const auto [known, isNew] = hasParts.try_emplace(ranked.plan.words());
    if (isNew) known->second = !ranked.plan.parts().empty();
    return !known->second;
  });
  const auto shortest =
      std::ranges::min_element(plans, {}, [](const RankedPlan& ranked) { return ranked.plan.words(); });
  if (shortest == plans.end()) return std::nullopt;
  return complete(*shortest);
}

std::vector<RankedPlan> Planner::between(double minWords, double maxWords) const {
  std::vector<RankedPlan> plans;
  for (const CostedShape& columns : columns_) {
    for (const CostedShape& rows : rows_) {
      const double words = 2.0 * columns.pass.length() * rows.pass.length();
      const double most = std::min<double>(maxWords / words, longMiddles.back());
      // A middle pass doubles the traffic, and never pays for small groups.
      const bool mayCut = std::min(columns.pass.points(), rows.pass.points()) >= (usesFp64(type_) ? 1024 : 448);
      for (auto middle = static_cast<u32>(std::ceil(minWords / words)); middle <= (mayCut ? most : std::min(most, 1.0));
           ++middle) {
        const Plan plan{columns.pass, middle, rows.pass};
        if (passesMatch(plan) && isOffered(plan)) plans.push_back({plan, modelSeconds(columns, middle, rows, device_)});
      }
    }
  }
  std::ranges::stable_sort(plans, {}, &RankedPlan::seconds);
  return plans;
}

RankedPlan Planner::complete(RankedPlan ranked) const {
  Plan& plan = ranked.plan;

  // Without FP64 a card with bandwidth to spare does better with short stretches, and with plain replacement
  // unless most of the array fits the cache.
  const auto bytes = static_cast<double>(plan.arrayBytes());
  const double share = device_.rates.usableCacheBytes / bytes;
  const bool sparing = usesFp64(type_) || (share < 1 && 4 * bytes / device_.rates.memoryBytes > 0.6 * ranked.seconds);
  if (device_.cacheHints && (sparing || share > 0.7) && share < 1)
    plan.keep = static_cast<u32>(std::lround(16 * 0.64 * share));

  // A column group then reads 256 to 512 bytes at a stretch. A middle pass prefers fewer pairs, and so fewer twiddles.
  const double wanted = plan.middle > 1 ? 4 : !sparing ? 2 : plan.columns.sequences == 4 ? 4 : 8;
  const auto miss = [&](u32 pairs) { return std::abs(std::log2(pairs / wanted)); };
  for (u32 pairs = 2; pairs <= 16; ++pairs) {
    if (plan.pairsPerPoint() % pairs == 0 && miss(pairs) < miss(plan.tilePairs)) plan.tilePairs = pairs;
  }

  // Each launch leaves the card idle for a moment, unless the next can overlap it.
  plan.joined = plan.canJoin() && !device_.overlapsKernels;
  return ranked;
}

}  // namespace nightjar
