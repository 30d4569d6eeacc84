#include "ibdwt/tables/lanes.h"

#include <array>
#include <functional>
#include <map>
#include <span>

namespace nightjar {
namespace {

constexpr u32 waveTeam = 32;  // threads that have a barrier of their own, where any do

// The digits of a pass in forward order, and their places.
struct Layout {
  std::array<u32, 3> radix;
  u32 stride0, stride1, stride2, sequenceStride;
  u32 points;
  u32 banks;  // of one access each
  bool mirrors;

  u32 ofTime(u32 index) const { return index / radix[2] * stride1 + index % radix[2] * stride2; }  // in the first stage
  u32 ofFrequency(u32 frequency) const { return frequency % radix[0] * stride0 + frequency / radix[0] * stride1; }
  u32 frequencies() const { return radix[0] * radix[1]; }
  u32 frequencyAt(u32 rank) const { return digitAt(rank / radix[1]) + rank % radix[1] * radix[0]; }

  // The first digits in the order in which threads take them. In the columns each follows its mirror.
  u32 digitAt(u32 rank) const {
    if (!mirrors || rank == 0) return rank;
    const u32 n = radix[0];
    if (n % 2 != 0) return rank % 2 != 0 ? (rank + 1) / 2 : n - rank / 2;
    return rank == 1 ? n / 2 : rank % 2 == 0 ? rank / 2 : n - rank / 2;
  }
};

// Reorders runs of `run` lanes: each next one is the first that finds its banks free in the current cycle.
void deal(std::span<Lane> lanes, u32 run, u32 banks) {
  const auto banksOf = [&](auto first) {
    u32 mask = 0;
    std::for_each_n(first, run, [&](const Lane& lane) { mask |= 1U << lane.place % banks; });
    return mask;
  };
  u32 taken = 0;
  for (auto next = lanes.begin(); next != lanes.end(); next += run) {
    if ((next - lanes.begin()) % banks == 0) taken = 0;
    auto fitting = next;
    while (fitting != lanes.end() && (banksOf(fitting) & taken) != 0) fitting += run;
    if (fitting != lanes.end()) std::rotate(next, fitting, fitting + run);
    taken |= banksOf(next);
  }
}

void dealWithinTeams(StageSchedule& stage, u32 team, u32 run, u32 banks) {
  const std::span lanes(stage.lanes);
  for (std::size_t first = 0; first < lanes.size(); first += team) {
    deal(lanes.subspan(first, std::min<std::size_t>(team, lanes.size() - first)), run, banks);
  }
}

// Whether the threads of a wave exchange only among themselves, between the mid stage and the last forward one. Neither
// changes the first digit, so each value of that must stay with one wave.
bool staysInWaves(const Layout& layout, const StageSchedule& mid, const StageSchedule& last) {
  std::map<u32, std::size_t> waveOfDigit;
  for (const StageSchedule* stage : {&mid, &last}) {
    for (std::size_t me = 0; me < stage->lanes.size(); ++me) {
      const u32 place = stage->lanes[me].place;
      const u32 digit = (layout.sequenceStride > 1 ? place % layout.sequenceStride : place) / layout.stride0;
      if (waveOfDigit.try_emplace(digit, me / waveTeam).first->second != me / waveTeam) return false;
    }
  }
  return !mid.lanes.empty();
}

u32 countConflicts(const std::vector<Lane>& lanes, u32 banks) {
  u32 lost = 0;
  for (std::size_t first = 0; first < lanes.size(); first += banks) {
    std::array<u32, 16> hits{};
    for (std::size_t i = first; i < std::min(first + banks, lanes.size()); ++i) ++hits.at(lanes[i].place % banks);
    lost += std::ranges::max(hits) - 1;
  }
  return lost;
}

StageSchedule scheduleMid(const Pass& pass, const Layout& layout) {
  std::vector<Lane> lanes;
  for (u32 rank = 0; rank < layout.radix[0] && pass.mid > 1; ++rank) {
    const u32 f = layout.digitAt(rank);
    for (u32 b = 0; b < pass.sequences; b += pass.midSequences()) {
      for (u32 d = 0; d < layout.radix[2]; ++d)
        lanes.push_back({b * layout.sequenceStride + f * layout.stride0 + d * layout.stride2, f});
    }
  }
  return {layout.stride1, lanes};
}

// The sequences one after the other or interleaved, with small paddings, from the smallest up.
std::vector<Layout> layouts(const Pass& pass, bool rows) {
  const std::array radix{rows ? pass.outer : pass.inner, pass.mid, rows ? pass.inner : pass.outer};
  const u32 banks = pass.whole && elemParts(pass.type) == 2 ? 8 : 16;
  std::vector<Layout> all;
  for (u32 pad1 = 0; pad1 < 2; ++pad1) {
    for (u32 pad0 = 0; pad0 < banks; ++pad0) {
      const auto strides = [&](u32 stride2) {
        const u32 stride1 = radix[2] * stride2 + pad1;
        const u32 stride0 = radix[1] * stride1 + pad0;
        return Layout{radix, stride0, stride1, stride2, 1, radix[0] * stride0, banks, !rows};
      };
      all.push_back(strides(pass.sequences));
      for (u32 pad = 0; pad < banks && pass.sequences > 1; ++pad) {
        Layout apart = strides(1);
        apart.sequenceStride = apart.points + pad;
        apart.points = pass.sequences * apart.sequenceStride;
        all.push_back(apart);
      }
    }
  }
  std::erase_if(all, [&](const Layout& layout) { return layout.points > pass.paddedPoints(); });
  std::ranges::stable_sort(all, {}, &Layout::points);
  return all;
}

Schedule bestSchedule(const Pass& pass, bool rows, const std::function<void(const Layout&, Schedule&)>& fillEnds) {
  Schedule best{.conflicts = ~0U};
  for (const Layout& layout : layouts(pass, rows)) {
    Schedule schedule{.mid = scheduleMid(pass, layout),
                      .sequenceStride = layout.sequenceStride,
                      .points = layout.points + layout.points % 2};
    fillEnds(layout, schedule);
    StageSchedule& last = rows ? schedule.inner : schedule.outer;
    schedule.team = staysInWaves(layout, schedule.mid, last) ? waveTeam : pass.groupSize();
    dealWithinTeams(schedule.mid, schedule.team, 1, layout.banks);
    dealWithinTeams(last, schedule.team, rows ? 1 : 2 * pass.sequences, layout.banks);
    schedule.conflicts = countConflicts(schedule.outer.lanes, layout.banks) +
                         countConflicts(schedule.inner.lanes, layout.banks) +
                         2 * countConflicts(schedule.mid.lanes, layout.banks);  // it exchanges on both sides
    if (schedule.conflicts < best.conflicts) best = std::move(schedule);
    if (best.conflicts == 0) break;
  }
  return best;
}

}  // namespace

Schedule scheduleRows(const Pass& pass, u32 piece) {
  return bestSchedule(pass, true, [&](const Layout& layout, Schedule& schedule) {
    schedule.outer.stride = layout.stride0;
    for (u32 me = 0; me < pass.outerThreads(); ++me) {
      const u32 side = me / piece % 2;
      schedule.outer.lanes.push_back(
          {side * layout.sequenceStride + layout.ofTime(me / (2 * piece) * piece + me % piece)});
    }
    std::vector<Lane> lanes;
    for (u32 rank = 0; rank < layout.frequencies(); ++rank) {
      lanes.push_back({layout.ofFrequency(layout.frequencyAt(rank)), layout.frequencyAt(rank)});
    }
    schedule.inner = {layout.stride2, lanes};
  });
}

Schedule scheduleColumns(const Pass& pass) {
  return bestSchedule(pass, false, [&](const Layout& layout, Schedule& schedule) {
    schedule.inner.stride = layout.stride0;
    for (u32 me = 0; me < pass.innerThreads(); ++me) schedule.inner.lanes.push_back({layout.ofTime(me)});

    const u32 count = layout.frequencies();
    std::vector<Lane> lanes;
    std::vector<bool> dealt(count);
    const auto addSide = [&](u32 butterfly, u32 frequency) {
      dealt[butterfly] = true;
      for (u32 b = 0; b < pass.sequences; ++b) {
        lanes.push_back({b * layout.sequenceStride + layout.ofFrequency(butterfly), frequency});
      }
    };
    addSide(0, 0);
    addSide(count / 2, count / 2);
    for (u32 rank = 0; rank < count; ++rank) {
      const u32 frequency = layout.frequencyAt(rank);
      if (dealt[frequency]) continue;
      addSide(frequency, frequency);
      addSide(count - frequency, frequency);
    }
    schedule.outer = {layout.stride2, lanes};
  });
}

}  // namespace nightjar
