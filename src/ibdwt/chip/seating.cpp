// An index has a digit for each depth, as in tables/lanes.cpp. Here the outer digit has the longest stride, and the
// others follow from the inner one, so that a butterfly and its mirror move through the banks in step.
#include "ibdwt/chip/seating.h"

#include <tuple>
#include <utility>

#include "ibdwt/tables/lanes.h"

namespace nightjar {
namespace {

using Strides = std::array<u32, maxStages>;  // by depth

// In the order of their places' digits.
std::vector<Butterfly> butterfliesAt(const Pass& column, const Strides& strides, u32 depth) {
  std::vector<Butterfly> all;
  for (u32 index = 0; index < column.length() / column.radixAt(depth); ++index) {
    Butterfly butterfly;
    for (u32 other = 0, rest = index, tails = 1; other < column.stages(); ++other) {
      if (other == depth) continue;
      const u32 radix = column.radixAt(other);
      const u32 digit = rest % radix;
      rest /= radix;
      butterfly.place += digit * strides.at(other);
      if (other > depth) butterfly.head = butterfly.head * radix + digit;
      if (other < depth) butterfly.tail += digit * std::exchange(tails, tails * radix);
    }
    all.push_back(butterfly);
  }
  return all;
}

std::vector<Butterfly> pairedWithMirrors(std::vector<Butterfly> all) {
  std::ranges::sort(all, {}, &Butterfly::head);
  for (Butterfly& each : all) each.mirrorPlace = all[(all.size() - each.head) % all.size()].place;
  all.resize(all.size() / 2 + 1);
  std::ranges::sort(all, {}, &Butterfly::place);
  return all;
}

// The banks take turns, each giving the first butterfly that it has left.
std::vector<Butterfly> inTurnsOfBanks(const std::vector<Butterfly>& all, u32 banks) {
  std::vector<std::vector<Butterfly>> byBank(banks);
  for (const Butterfly& each : all) byBank[each.place % banks].push_back(each);
  std::vector<Butterfly> dealt;
  for (std::size_t turn = 0; dealt.size() < all.size(); ++turn) {
    for (const auto& own : byBank) {
      if (turn < own.size()) dealt.push_back(own[turn]);
    }
  }
  return dealt;
}

u32 conflictsOf(const std::vector<Butterfly>& all, u32 Butterfly::*place, u32 banks) {
  std::vector<Lane> lanes;
  lanes.reserve(all.size());
  for (const Butterfly& each : all) lanes.push_back({each.*place});
  return countConflicts(lanes, banks);
}

Seating seatingWith(const Pass& column, u32 innerPad, u32 outerPad, u32 banks) {
  const u32 inner = column.stages() - 1;
  Strides strides{};
  u32 span = 1;
  for (u32 depth = 1; depth <= inner; ++depth) {
    strides.at(depth) = span + (depth == inner ? innerPad : 0);
    span = strides.at(depth) * column.radixAt(depth);
  }
  strides[0] = span + outerPad;

  Seating seating{.points = (strides[0] * column.outer + 1) / 2 * 2};
  for (u32 depth = 0; depth <= inner && seating.points <= paddedPoints(column); ++depth) {
    const std::vector<Butterfly> all = butterfliesAt(column, strides, depth);
    const std::vector<Butterfly> dealt = inTurnsOfBanks(depth == 0 ? pairedWithMirrors(all) : all, banks);
    seating.conflicts += conflictsOf(dealt, &Butterfly::place, banks) * (depth == 0 ? 1 : 2);
    if (depth == 0) seating.conflicts += conflictsOf(dealt, &Butterfly::mirrorPlace, banks);
    seating.stages.push_back({strides.at(depth), dealt});
  }
  return seating;
}

}  // namespace

Seating seatButterflies(const ChipPlan& plan) {
  const u32 banks = std::max((plan.column.slices() % 2 == 0 ? 8 : 16) / plan.residues, 1U);
  Seating best = seatingWith(plan.column, 0, 0, banks);
  for (u32 innerPad = 0; innerPad < banks; ++innerPad) {
    for (u32 outerPad = 0; outerPad < banks; ++outerPad) {
      Seating seating = seatingWith(plan.column, innerPad, outerPad, banks);
      if (!seating.stages.empty() &&
          std::tie(seating.conflicts, seating.points) < std::tie(best.conflicts, best.points))
        best = std::move(seating);
    }
  }
  return best;
}

}  // namespace nightjar
