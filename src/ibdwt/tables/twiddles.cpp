#include "ibdwt/tables/twiddles.h"

#include <functional>
#include <span>

// A stored row has a twist k: transformed with the roots of frequencies k, k + height, ... it gives the spectrum at
// those frequencies if it is on side 0, and the conjugate of the spectrum at their negatives if it is on side 1. In
// either case side 1 is the transform of the conjugate points, which is all that the product needs of it.
namespace nightjar {
namespace {

std::vector<Twiddles::Lanes> packLanes(const Pass& pass, const Schedule& schedule,
                                       const std::function<u32(u32 thread)>& outerTwiddle) {
  std::vector<Twiddles::Lanes> packed(pass.groupSize());
  for (u32 me = 0; me < pass.outerThreads(); ++me)
    packed[me][0] = schedule.outer.lanes[me].place | outerTwiddle(me) << 16;
  for (u32 me = 0; me < pass.midThreads(); ++me) {
    packed[me][1] = schedule.mid.lanes[me].place | schedule.mid.lanes[me].frequency << 16;
  }
  for (u32 me = 0; me < pass.innerThreads(); ++me) {
    const Lane& lane = schedule.inner.lanes[me];
    packed[me][2] = lane.place | lane.frequency % pass.outer << 16 | lane.frequency / pass.outer << 24;
  }
  return packed;
}

// Its roots have the number of words as their order.
class TwiddleMaker {
 public:
  TwiddleMaker(const Plan& plan, const Schedule& columns)
      : plan_(plan), columns_(columns), shiftedOdd_(plan.middleShift() != 0 ? oddPart(plan.middle) : 1) {
    for (u32 frequency = 0; frequency < irregularRows(); ++frequency) {
      if (frequency <= mirrorOf(frequency)) irregularFrequencies_.push_back(frequency);
    }
  }

  // Both sides of a pair share twiddles, except in the first pair, whose side 1 has the last entry.
  u32 outerTwiddleOf(u32 thread) const {
    const u32 row = thread / plan_.columns.sequences;
    return row == 1 ? plan_.pairsPerPoint() : row / 2;
  }

  std::vector<Root> columns() const {
    const Pass& pass = plan_.columns;
    std::vector<Root> table;
    for (u64 d = 1; d < pass.outer; ++d) {
      if (d > directPowers(pass) && d % directPowers(pass) != 0) continue;
      for (u32 pair = 0; pair < plan_.pairsPerPoint(); ++pair) table.push_back(at(d * twist(pair, 0) * plan_.width()));
      table.push_back(at(d * twist(0, 1) * plan_.width()));
    }
    for (u64 d = 0; d < pass.mid; ++d) {
      for (u32 f = 0; f < pass.inner; ++f) table.push_back(at(d * f * pass.outer * plan_.width()));
    }
    return table;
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

  std::vector<Root> rowCommon() const {
    std::vector<Root> table;
    const Pass& pass = plan_.rows;
    for (u64 d = 0; d < pass.mid; ++d) {
      for (u64 f = 0; f < pass.outer; ++f) table.push_back(at(d * f * rowCount() * pass.inner));
    }
    for (u64 d = 0; d < pass.inner; ++d) {
      for (u64 f = 0; f < pass.outer; ++f) table.push_back({inner(d, f * rowCount()), Root::nearOne});
    }
    for (u64 d = 0; d < pass.inner; ++d) {
      const u64 turn = d == 0 ? plan_.words() / 4 : 0;
      for (u64 f = 0; f < pass.mid; ++f) table.push_back({turn + inner(d, f * rowCount() * pass.outer)});
    }
    return table;
  }

  std::vector<Root> rowOwn() const {
    const Pass& pass = plan_.rows;
    std::vector<Root> table;
    auto nextIrregular = irregularFrequencies_.begin();
    for (u32 group = 0; group < plan_.rowGroups(); ++group) {
      const bool irregular = group % plan_.pairsPerPoint() == 0 || group >= plan_.regularRowGroups();
      const u64 k = irregular ? u64{*nextIrregular++} * plan_.pairsPerPoint()
                              : rowTwist(group % plan_.pairs(), 0, group / plan_.pairs());
      const u64 kept = withoutOddPart(k, plan_.points());
      const u64 odd = k + plan_.points() - kept;
      for (u64 d = 0; d < pass.outer; ++d) table.push_back(at(d == 0 ? odd : d * kept * pass.mid * pass.inner));
      for (u64 d = 0; d < pass.mid; ++d)
        table.push_back({2 * (d == 0 ? (plan_.points() - 1) * odd : d * kept * pass.inner), Root::nearOne});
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
          const u32 place = plan_.rowPlace(pair, side, cut * plan_.rows.length()) << 2;
          const u32 mirror = mirrorOf(frequency);
          if (frequency <= mirror) entry(frequency)[0] = place | side << 1;
          if (mirror <= frequency) entry(mirror)[1] = place | (1 - side) << 1 | u32{mirror == frequency};
        }
      }
    }
    return table;
  }

 private:
  static Root at(u64 k) { return {2 * k}; }                          // of order points
  static u64 inner(u64 d, u64 k) { return d == 0 ? k : 2 * d * k; }  // for point 0, half the angle of point 1
  u64 rowCount() const { return u64{plan_.height()} * plan_.middle; }

  // These two count frequencies in steps of pairsPerPoint.
  u32 irregularRows() const { return static_cast<u32>(rowCount() / plan_.pairsPerPoint()); }
  u32 mirrorOf(u32 frequency) const {
    const u32 count = irregularRows();
    return static_cast<u32>((count - frequency) * u64{isExact(plan_.type()) ? oddNegator(count) : 1} % count);
  }

  u32 twist(u32 pair, u32 side) const {
    const u32 perPoint = plan_.pairsPerPoint();
    const u32 thread = (pair % perPoint * 2 + side) * plan_.columns.sequences;
    return columns_.outer.lanes[thread].frequency + pair / perPoint * 2 * perPoint;
  }

  // Where the middle pass shifts: the number that is k modulo the power of two in `order`, and 0 modulo its odd part.
  u64 withoutOddPart(u64 k, u64 order) const {
    while (k % shiftedOdd_ != 0) k += order / shiftedOdd_;
    return k % order;
  }

  // Of one of the rows that the middle pass cuts a row into.
  u32 rowTwist(u32 pair, u32 side, u32 cut) const {
    return static_cast<u32>((withoutOddPart(twist(pair, side), rowCount()) + u64{cut} * plan_.height()) % rowCount());
  }

  const Plan& plan_;
  const Schedule& columns_;
  u32 shiftedOdd_;                         // the factor that the middle pass takes out of the rows' twiddles, or 1
  std::vector<u32> irregularFrequencies_;  // the lower of each and its mirror, in steps of pairsPerPoint
};

}  // namespace

Twiddles makeTwiddles(const Plan& plan, const Schedule& columns, const Schedule& rows) {
  const TwiddleMaker maker(plan, columns);
  const auto table = [&](const std::vector<Root>& roots, u32 length = 1) {
    return tabulate(plan.type(), plan.words(), roots, oddPart(length));
  };
  const auto appendDividing = [&](std::vector<Root>& roots) {
    appendBackward(roots, plan.words());
    for (Root& root : std::span(roots).subspan(roots.size() / 2)) {
      if (root.form == Root::plain) root.form = Root::divided;
    }
  };
  Table middle;
  if (plan.middle > 1) {
    std::vector<Root> roots = maker.middle();
    if (middleTwiddleSets(plan) > 1) appendDividing(roots);
    middle = table(roots, plan.middle);
  }
  std::vector<Root> common = maker.rowCommon();
  std::vector<Root> own = maker.rowOwn();
  if (twiddleSets(plan) > 1) {
    appendBackward(common, plan.words());
    appendDividing(own);
  }
  return {.columnLanes = packLanes(plan.columns, columns, [&](u32 thread) { return maker.outerTwiddleOf(thread); }),
          .rowLanes = packLanes(plan.rows, rows, [](u32) { return 0U; }),
          .columns = table(maker.columns()),
          .middle = std::move(middle),
          .rowCommon = tabulate(plan.type(), plan.words(), common, 1, Held::asElems),
          .rowOwn = table(own, plan.rows.length()),
          .irregular = maker.irregular()};
}

u64 twiddleBytes(const Plan& plan) {
  const u64 own = u64{plan.rowGroups()} * (plan.rows.outer + plan.rows.mid + plan.rows.inner);
  const u64 lanes = plan.columns.groupSize() + plan.rows.groupSize();
  return elemBytes(plan.type()) *
         (twiddleSets(plan) * own + lanes + u64{middleTwiddleSets(plan) * plan.middle + 3} * plan.height() +
          rowTwiddles(plan.rows));
}

}  // namespace nightjar
