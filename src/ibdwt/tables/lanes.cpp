// A pass of radices r0, r1, ... in the order of its forward stages sees an index as digits (d0, d1, ...). On the way in
// d0 is the most significant digit of the time. Stage s turns digit s into one of the frequency, in place, and on the
// way out d0 is the least significant: the frequency is d0 + r0 d1 + r0 r1 d2 + ...
//
// Point (d0, d1, ...) of sequence b lies at b * sequenceStride + d0 * stride0 + d1 * stride1 + ... A butterfly of stage
// s is all the values of digit s; the digits before it are its *head*, a frequency, and those after it its *tail*, a
// time. The strides are padded, and the butterflies dealt out, so that threads served in one cycle hit different banks.
#include "ibdwt/tables/lanes.h"

#include <functional>
#include <map>
#include <span>

#include "ibdwt/plan/local_memory.h"

namespace nightjar {
namespace {

constexpr u32 waveThreads = 32;  // that have a barrier of their own, where any do

// All indices here are in forward order.
struct Digits {
  std::vector<u32> radix, stride;
  u32 sequenceStride = 1;
  u32 points = 0;
  u32 banks = 0;  // of one access each
  bool mirrors = false;

  u32 last() const { return static_cast<u32>(radix.size()) - 1; }

  u32 heads(u32 stage) const { return stage == 0 ? 1 : radix[stage - 1] * heads(stage - 1); }
  u32 tails(u32 stage) const { return stage == last() ? 1 : radix[stage + 1] * tails(stage + 1); }

  u32 ofHead(u32 frequency) const {
    u32 place = 0;
    for (u32 s = 0; frequency != 0; frequency /= radix[s++]) place += frequency % radix[s] * stride[s];
    return place;
  }

  u32 ofTail(u32 time) const {
    u32 place = 0;
    for (u32 s = last(); time != 0; time /= radix[s--]) place += time % radix[s] * stride[s];
    return place;
  }

  // The heads of a stage in the order in which threads take them. In the columns each follows its mirror.
  u32 headAt(u32 stage, u32 rank) const {
    if (!mirrors || rank == 0) return rank;
    const u32 n = heads(stage);
    if (n % 2 != 0) return rank % 2 != 0 ? (rank + 1) / 2 : n - rank / 2;
    return rank == 1 ? n / 2 : rank % 2 == 0 ? rank / 2 : n - rank / 2;
  }

  // The last stage's threads follow the order of the stage before, so that a wave may keep its points.
  u32 lastHeadAt(u32 rank) const {
    if (last() == 1) return headAt(1, rank);
    const u32 before = last() - 1;
    return headAt(before, rank / radix[before]) + rank % radix[before] * heads(before);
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

void dealWithin(u32 threads, StageLanes& stage, u32 run, u32 banks) {
  const std::span lanes(stage.lanes);
  for (std::size_t first = 0; first < lanes.size(); first += threads) {
    deal(lanes.subspan(first, std::min<std::size_t>(threads, lanes.size() - first)), run, banks);
  }
}

// Whether the threads of a wave exchange only among themselves between the last two stages. Neither changes the head of
// the first of them, so each such head must stay with one wave.
bool staysInWaves(const Digits& digits, const std::vector<StageLanes>& stages) {
  const u32 before = digits.last() - 1;
  if (before == 0) return false;
  std::map<u32, std::size_t> waveOfHead;
  for (const StageLanes& stage : std::span(stages).last(2)) {
    for (std::size_t me = 0; me < stage.lanes.size(); ++me) {
      const u32 frequency = stage.lanes[me].frequency % digits.heads(before);
      const u32 head = digits.mirrors ? std::min(frequency, digits.heads(before) - frequency) : frequency;
      if (waveOfHead.try_emplace(head, me / waveThreads).first->second != me / waveThreads) return false;
    }
  }
  return true;
}

std::vector<Lane> midLanes(const Pass& pass, const Digits& digits, u32 stage) {
  std::vector<Lane> lanes;
  for (u32 rank = 0; rank < digits.heads(stage); ++rank) {
    const u32 head = digits.headAt(stage, rank);
    for (u32 b = 0; b < pass.sequences; b += pass.sequencesAt(pass.rows ? stage : digits.last() - stage)) {
      for (u32 tail = 0; tail < digits.tails(stage); ++tail)
        lanes.push_back({b * digits.sequenceStride + digits.ofHead(head) + digits.ofTail(tail), head});
    }
  }
  return lanes;
}

// The sequences one after the other or interleaved, with small paddings, from the smallest up. The first digit may have
// any padding, and each mid digit has none or one.
std::vector<Digits> arrangements(const Pass& pass, u32 slices) {
  Digits plain{.banks = pass.whole && slices % 2 == 0 ? 8U : 16U, .mirrors = !pass.rows};
  for (u32 s = 0; s < pass.stages(); ++s) plain.radix.push_back(pass.radixAt(pass.rows ? s : pass.stages() - 1 - s));
  std::vector<Digits> all;
  for (u32 midPads = 0; midPads < 1U << (pass.stages() - 2); ++midPads) {
    for (u32 firstPad = 0; firstPad < plain.banks; ++firstPad) {
      const auto padded = [&](u32 lastStride) {
        Digits digits = plain;
        digits.stride.assign(pass.stages(), lastStride);
        for (u32 s = digits.last(); s-- > 0;)
          digits.stride[s] = digits.radix[s + 1] * digits.stride[s + 1] + (s == 0 ? firstPad : midPads >> (s - 1) & 1);
        digits.points = digits.radix[0] * digits.stride[0];
        return digits;
      };
      all.push_back(padded(pass.sequences));
      for (u32 pad = 0; pad < plain.banks && pass.sequences > 1; ++pad) {
        Digits apart = padded(1);
        apart.sequenceStride = apart.points + pad;
        apart.points = pass.sequences * apart.sequenceStride;
        all.push_back(apart);
      }
    }
  }
  std::erase_if(all, [&](const Digits& digits) { return digits.points > paddedPoints(pass); });
  std::ranges::stable_sort(all, {}, &Digits::points);
  return all;
}

using EndLanes = std::function<std::vector<Lane>(const Digits&)>;

// The first stage's lanes keep their order, which global memory or the carry dictates.
GroupLanes bestLanes(const Pass& pass, u32 slices, const EndLanes& first, const EndLanes& last) {
  GroupLanes best{.conflicts = ~0U};
  for (const Digits& digits : arrangements(pass, slices)) {
    GroupLanes group{.sequenceStride = digits.sequenceStride, .points = digits.points + digits.points % 2};
    for (u32 s = 0; s <= digits.last(); ++s) {
      group.stages.push_back({digits.stride[s], s == 0               ? first(digits)
                                                : s == digits.last() ? last(digits)
                                                                     : midLanes(pass, digits, s)});
    }
    group.lastExchangeInWaves = staysInWaves(digits, group.stages);
    for (u32 s = 0; s <= digits.last() && group.conflicts < best.conflicts; ++s) {
      const bool isMid = s != 0 && s != digits.last();
      const bool inWaves = group.lastExchangeInWaves && s + 1 >= digits.last();
      if (s != 0) {
        dealWithin(inWaves ? waveThreads : pass.groupSize(), group.stages[s],
                   isMid || pass.rows ? 1 : 2 * pass.sequences, digits.banks);
      }
      group.conflicts += (isMid ? 2 : 1) * countConflicts(group.stages[s].lanes, digits.banks);
    }
    if (group.conflicts < best.conflicts) best = std::move(group);
    if (best.conflicts == 0) break;
  }
  if (!pass.rows) std::ranges::reverse(best.stages);
  return best;
}

}  // namespace

u32 countConflicts(const std::vector<Lane>& lanes, u32 banks) {
  u32 lost = 0;
  for (std::size_t first = 0; first < lanes.size(); first += banks) {
    std::array<u32, 16> hits{};
    for (std::size_t i = first; i < std::min(first + banks, lanes.size()); ++i) ++hits.at(lanes[i].place % banks);
    lost += std::ranges::max(hits) - 1;
  }
  return lost;
}

GroupLanes dealRows(const Pass& pass, u32 piece, u32 slices) {
  const auto outer = [&](const Digits& digits) {
    std::vector<Lane> lanes;
    for (u32 me = 0; me < pass.threadsAt(0); ++me) {
      const u32 side = me / piece % 2;
      lanes.push_back({side * digits.sequenceStride + digits.ofTail(me / (2 * piece) * piece + me % piece)});
    }
    return lanes;
  };
  const auto inner = [&](const Digits& digits) {
    std::vector<Lane> lanes;
    for (u32 rank = 0; rank < pass.innerThreads(); ++rank)
      lanes.push_back({digits.ofHead(digits.lastHeadAt(rank)), digits.lastHeadAt(rank)});
    return lanes;
  };
  return bestLanes(pass, slices, outer, inner);
}

GroupLanes dealColumns(const Pass& pass) {
  const auto inner = [&](const Digits& digits) {
    std::vector<Lane> lanes;
    for (u32 me = 0; me < pass.innerThreads(); ++me) lanes.push_back({digits.ofTail(me)});
    return lanes;
  };
  const auto outer = [&](const Digits& digits) {
    const u32 count = digits.heads(digits.last());
    std::vector<Lane> lanes;
    std::vector<bool> dealt(count);
    const auto addSide = [&](u32 butterfly, u32 frequency) {
      dealt[butterfly] = true;
      for (u32 b = 0; b < pass.sequences; ++b)
        lanes.push_back({b * digits.sequenceStride + digits.ofHead(butterfly), frequency});
    };
    addSide(0, 0);
    addSide(count / 2, count / 2);
    for (u32 rank = 0; rank < count; ++rank) {
      const u32 frequency = digits.lastHeadAt(rank);
      if (dealt[frequency]) continue;
      addSide(frequency, frequency);
      addSide(count - frequency, frequency);
    }
    return lanes;
  };
  return bestLanes(pass, pass.slices(), inner, outer);
}

}  // namespace nightjar
