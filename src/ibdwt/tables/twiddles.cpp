// With H rows of W points, point (r, c) has the time r W + c. Let w be the root of order H W. Frequency k + H m is
//
//   sum over c of w^(c (k + H m)) * [sum over r of w^(W r k) z(r, c)].
//
// The bracket is the column pass, which leaves row k. The rest is a transform of that row whose roots are turned by
// w^k, its *twist*. No pass multiplies by w^(c k) on its own, for each stage's twiddles take their share of it: a stage
// whose digit d counts `tail` columns, in a butterfly with the head f (see lanes.cpp), needs
//
//   w^(d tail (k + H f)) = w^(d tail H f) * w^(d tail k),
//
// a factor that is common to all rows times one that is the row's own. A middle pass is one more such stage. It cuts a
// row into M rows, of which number m has the twist k + H m, and H M then takes the place of H.
//
// The product needs each frequency K beside -K, which lies in row -k. The column pass stores that row conjugated, as
// side 1 of a pair, and so it is row k of the transform of the conjugate points. With the same twiddles as side 0 it
// gives the conjugate of frequency -K in the very place of K.
#include "ibdwt/tables/twiddles.h"

#include <functional>
#include <span>

#include "ibdwt/plan/local_memory.h"

namespace nightjar {
namespace {

// All roots here have the number of words as their order, and this is w^k.
Root at(u64 k) { return {2 * k}; }

std::vector<PackedLanes> packLanes(const Pass& pass, const GroupLanes& group,
                                   const std::function<u32(u32 depth, u32 thread, u32 frequency)>& twiddleIndex) {
  std::vector<PackedLanes> packed(pass.groupSize());
  for (u32 depth = 0; depth < pass.stages(); ++depth) {
    for (u32 me = 0; const Lane& lane : group.stages[depth].lanes) {
      packed[me].at(depth) = lane.place | twiddleIndex(depth, me, lane.frequency) << 16;
      ++me;
    }
  }
  return packed;
}

// The k of a stored row, as the column pass's outer stage has dealt them out.
u32 twistOf(const Plan& plan, const GroupLanes& columns, u32 pair, u32 side) {
  const u32 perPoint = plan.pairsPerPoint();
  const u32 thread = (pair % perPoint * 2 + side) * plan.columns.sequences;
  return columns.stages[0].lanes[thread].frequency + pair / perPoint * 2 * perPoint;
}

class RowRoots {
 public:
  RowRoots(const Plan& plan, Field field, const GroupLanes& columns)
      : plan_(plan),
        field_(field),
        columns_(columns),
        shiftedOdd_(plan.middleShift(field) != 0 ? oddPart(plan.middle) : 1) {
    for (u32 frequency = 0; frequency < irregularRows(); ++frequency) {
      if (frequency <= mirrorOf(frequency)) irregularFrequencies_.push_back(frequency);
    }
  }

  std::vector<Root> middle() const {
    std::vector<Root> table;
    for (u32 band = 0; band < plan_.height(); band += 2 * plan_.tilePairs) {
      for (u64 d = 0; d < plan_.middle; ++d) {
        for (u32 row = band; row < band + 2 * plan_.tilePairs; ++row)
          table.push_back(at(d * rowTwist(row / 2, row % 2, 0) * plan_.rows.length()));
      }
    }
    return table;
  }

  std::vector<Root> common() const {
    std::vector<Root> table;
    const Pass& pass = plan_.rows;
    for (u64 d = 0; d < pass.mid; ++d) {
      for (u64 f = 0; f < pass.outer; ++f) table.push_back(at(d * f * rowCount() * pass.secondMid * pass.inner));
    }
    for (u64 d = 0; d < pass.secondMid && pass.secondMid > 1; ++d) {
      for (u64 f = 0; f < pass.outer * pass.mid; ++f) table.push_back(at(d * f * rowCount() * pass.inner));
    }
    for (u64 d = 0; d < pass.inner; ++d) {
      for (u64 f = 0; f < pass.outer; ++f) table.push_back({inner(d, f * rowCount()), Root::nearOne});
    }
    for (u64 d = 0; d < pass.inner; ++d) {
      const u64 turn = d == 0 ? plan_.words() / 4 : 0;
      for (u64 f = 0; f < pass.mid * pass.secondMid; ++f)
        table.push_back({turn + inner(d, f * rowCount() * pass.outer)});
    }
    return table;
  }

  std::vector<Root> own() const {
    const Pass& pass = plan_.rows;
    std::vector<Root> table;
    auto nextIrregular = irregularFrequencies_.begin();
    for (u32 group = 0; group < plan_.rowGroups(field_); ++group) {
      const bool irregular = group % plan_.pairsPerPoint() == 0 || group >= plan_.regularRowGroups();
      const u64 k = irregular ? u64{*nextIrregular++} * plan_.pairsPerPoint()
                              : rowTwist(group % plan_.pairs(), 0, group / plan_.pairs());
      const u64 kept = withoutOddPart(k, plan_.points());
      const u64 odd = k + plan_.points() - kept;
      for (u64 d = 0; d < pass.outer; ++d) table.push_back(at(d == 0 ? odd : d * kept * (pass.length() / pass.outer)));
      for (u64 d = 0; d < pass.mid; ++d)
        table.push_back(
            {2 * (d == 0 ? (plan_.points() - 1) * odd : d * kept * pass.secondMid * pass.inner), Root::nearOne});
      for (u64 d = 0; d < pass.secondMid && pass.secondMid > 1; ++d)
        table.push_back({2 * d * kept * pass.inner, Root::nearOne});
      for (u64 d = 0; d < pass.inner; ++d) table.push_back({inner(d, d == 0 ? k : kept), Root::nearOne});
    }
    return table;
  }

  // The rows of the first pairs have the multiples of pairsPerPoint as frequencies. Each irregular group takes one of
  // those and its mirror. A row that is its own mirror takes a whole group, hence the extra groups.
  std::vector<u32> irregular() const {
    const u32 every = plan_.pairsPerPoint();
    std::vector<u32> table(2 * irregularFrequencies_.size());
    const auto entry = [&](u32 frequency) {
      const auto found = std::ranges::lower_bound(irregularFrequencies_, frequency);
      return &table[2 * static_cast<std::size_t>(found - irregularFrequencies_.begin())];
    };
    for (u32 cut = 0; cut < plan_.middle; ++cut) {
      for (u32 pair = 0; pair < plan_.pairs(); pair += every) {
        for (u32 side = 0; side < 2; ++side) {
          const u32 k = rowTwist(pair, side, cut) / every;
          const u32 frequency = side == 0 ? k : mirrorOf(k);
          const u32 row = ((cut * plan_.pairs() + pair) * 2 + side) << 2;
          const u32 mirror = mirrorOf(frequency);
          if (frequency <= mirror) entry(frequency)[0] = row | side << 1;
          if (mirror <= frequency) entry(mirror)[1] = row | (1 - side) << 1 | u32{mirror == frequency};
        }
      }
    }
    return table;
  }

 private:
  static u64 inner(u64 d, u64 k) { return d == 0 ? k : 2 * d * k; }  // for point 0, half the angle of point 1
  u64 rowCount() const { return u64{plan_.height()} * plan_.middle; }

  // These two count frequencies in steps of pairsPerPoint.
  u32 irregularRows() const { return static_cast<u32>(rowCount() / plan_.pairsPerPoint()); }
  u32 mirrorOf(u32 frequency) const {
    const u32 count = irregularRows();
    return static_cast<u32>((count - frequency) * u64{conjugationInverts(field_, count) ? 1 : oddNegator(count)} %
                            count);
  }

  // Where the middle pass shifts: the number that is k modulo the power of two in `order`, and 0 modulo its odd part.
  u64 withoutOddPart(u64 k, u64 order) const {
    while (k % shiftedOdd_ != 0) k += order / shiftedOdd_;
    return k % order;
  }

  // Of one of the rows that the middle pass cuts a row into.
  u32 rowTwist(u32 pair, u32 side, u32 cut) const {
    return static_cast<u32>(
        (withoutOddPart(twistOf(plan_, columns_, pair, side), rowCount()) + u64{cut} * plan_.height()) % rowCount());
  }

  const Plan& plan_;
  Field field_;
  const GroupLanes& columns_;
  u32 shiftedOdd_;                         // the factor that the middle pass takes out of the rows' twiddles, or 1
  std::vector<u32> irregularFrequencies_;  // the lower of each and its mirror, in steps of pairsPerPoint
};

}  // namespace

ColumnTables makeColumnTables(const Plan& plan, const GroupLanes& columns) {
  const Pass& pass = plan.columns;
  const StageTwiddles layout = columnTwiddles(pass);
  std::vector<Root> roots;
  for (u64 d = 1; d < pass.outer; ++d) {
    if (d > layout.directPowers && d % layout.directPowers != 0) continue;
    for (u32 pair = 0; pair < plan.pairsPerPoint(); ++pair)
      roots.push_back(at(d * twistOf(plan, columns, pair, 0) * plan.width()));
    roots.push_back(at(d * twistOf(plan, columns, 0, 1) * plan.width()));
  }
  for (u32 depth = 1, tail = pass.outer; depth + 1 < pass.stages(); tail *= pass.radixAt(depth++)) {
    for (u64 d = 1; d < pass.radixAt(depth); ++d) {
      for (u32 f = 0; f < layout.steps.at(depth); ++f) roots.push_back(at(d * f * tail * plan.width()));
    }
  }

  // Both sides of a pair share their outer twiddles, except in the first pair, whose side 1 has the last entry.
  const auto twiddleIndex = [&](u32 depth, u32 thread, u32 frequency) {
    const u32 row = thread / pass.sequences;
    return depth != 0 ? frequency : row == 1 ? plan.pairsPerPoint() : row / 2;
  };
  return {packLanes(pass, columns, twiddleIndex), tabulate(plan.parts(), plan.words(), roots)};
}

RowTables makeRowTables(const Plan& plan, const Part& part, const GroupLanes& columns, const GroupLanes& rows) {
  const RowRoots maker(plan, part.field, columns);
  const auto appendDividing = [&](std::vector<Root>& roots) {
    appendBackward(roots, plan.words());
    for (Root& root : std::span(roots).subspan(roots.size() / 2)) {
      if (root.form == Root::plain) root.form = Root::divided;
    }
  };
  Table middle;
  if (plan.middle > 1) {
    std::vector<Root> roots = maker.middle();
    if (plan.middleTwiddleSets(part.field) > 1) appendDividing(roots);
    middle = tabulate(part, plan.words(), roots, oddPart(plan.middle));
  }
  std::vector<Root> common = maker.common();
  std::vector<Root> own = maker.own();
  if (plan.rowTwiddleSets(part.field) > 1) {
    appendBackward(common, plan.words());
    appendDividing(own);
  }

  const Pass& pass = plan.rows;
  const auto twiddleIndex = [&](u32 depth, u32 /*thread*/, u32 frequency) {
    return depth + 1 < pass.stages() ? frequency : frequency % pass.outer | frequency / pass.outer << 8;
  };
  return {.lanes = packLanes(pass, rows, twiddleIndex),
          .middle = std::move(middle),
          .common = tabulate(part, plan.words(), common, 1, Held::asElems),
          .own = tabulate(part, plan.words(), own, oddPart(pass.length())),
          .irregular = maker.irregular()};
}

u64 twiddleBytes(const Plan& plan) {
  const RowTwiddles set = rowTwiddles(plan.rows);
  u64 bytes =
      sizeof(PackedLanes) * plan.columns.groupSize() + elemBytes(plan.type()) * columnTwiddles(plan.columns).count;
  for (const Field field : fieldsOf(plan.type())) {
    const u64 entries = plan.rowTwiddleSets(field) * (u64{plan.rowGroups(field)} * set.ownFactors + set.count) +
                        u64{plan.middleTwiddleSets(field) * plan.middle + 2} * plan.height();
    bytes += traitsOf(field).bytes() * entries + sizeof(PackedLanes) * plan.rows.groupSize();
  }
  return bytes;
}

}  // namespace nightjar
