// A plan is everything that the kernels are specialised by, except the exponent.
//
// The words, two to a complex point, fill a matrix row by row. The column pass transforms along columns and carries;
// the row pass transforms along rows and multiplies; a middle pass, if any, first cuts the rows into shorter ones.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "ibdwt/plan/number_type.h"

namespace nightjar {

constexpr u32 maxValues = 24;  // complex values in one thread
constexpr std::array<u32, 17> radices{2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 18, 20, 21, 24};

// A middle pass is one butterfly in registers, and may also be as long as these, for devices with small groups.
constexpr std::array<u32, 2> longMiddles{36, 48};
constexpr u32 middleGroupSize = 64;  // several fit a compute unit even so, and take turns with memory

// The shape of one work-group's job. cl/fft/stage.cl explains the stages.
struct Pass {
  u32 sequences = 2;  // transformed together: columns of a tile, or the two rows of a pair
  u32 outer = 1, mid = 1, inner = 1;
  u32 registers = 0;  // the cap for a thread; 0 for none
  bool whole = true;  // exchanges whole elements, not 8 bytes of each at a time, with more local memory
  NumberType type = NumberType::fp64;

  u32 length() const { return outer * mid * inner; }
  u32 points() const { return sequences * length(); }
  u32 values() const { return std::max({outer, mid, sequences * inner}); }  // in one thread, at most
  u32 midSequences() const;                                                 // that one thread holds in the mid stage
  u32 outerThreads() const { return points() / outer; }
  u32 midThreads() const { return mid == 1 ? 0 : points() / (mid * midSequences()); }
  u32 innerThreads() const { return length() / inner; }
  u32 groupSize() const { return std::max({outerThreads(), midThreads(), innerThreads()}); }
  u32 paddedPoints() const { return (points() + points() / 16 + 16) / 2 * 2; }  // the most that a layout may take
  u32 localBytes(u32 layoutPoints, u32 extraPoints) const {
    return layoutPoints * (whole ? elemBytes(type) : 8) + extraPoints * elemBytes(type);
  }

  bool operator==(const Pass&) const = default;
};

struct Plan {
  Pass columns;
  u32 middle = 1;
  Pass rows;
  u32 tilePairs = 1;  // see cl/pass/layout.cl
  u32 keep = 16;      // sixteenths of the array that are held in the cache from one pass to the next

  NumberType type() const { return rows.type; }
  u64 arrayBytes() const { return u64{elemBytes(type())} * points(); }
  u32 height() const { return columns.length(); }
  u32 width() const { return middle * rows.length(); }
  u32 points() const { return height() * width(); }
  u32 words() const { return 2 * points(); }
  u32 tiles() const { return width() / columns.sequences; }
  u32 pairs() const { return height() / 2; }
  u32 bands() const { return pairs() / tilePairs; }
  u32 pairsPerPoint() const { return pairs() / columns.outer; }  // that one point of the outer butterflies fills
  u32 regularRowGroups() const { return pairs() * middle; }
  u32 rowGroups() const { return regularRowGroups() + (isExact(type()) ? oddPart(middle) : 1); }  // see twiddles.cpp
  u64 spectrumPoints() const { return u64{rowGroups()} * rows.points(); }
  u32 middleGroups() const {
    return fieldsOf(type()) * bands() * static_cast<u32>(ceilDiv(2 * tilePairs * rows.length(), middleGroupSize));
  }
  u32 middleLocalBytes() const { return middle * 2 * tilePairs * elemBytes(type()); }
  u32 middleShift() const;  // see cl/pass/middle.cl
  u32 rowColumns() const;   // in a piece of the row pass's layout
  u32 rowPlace(u32 pair, u32 side, u32 column) const;

  bool operator==(const Plan&) const = default;
};

// The twiddles that a group keeps in local memory; cl/pass/row_twiddles.cl and column_stages.cl have their order.
inline u32 twiddleSets(const Plan& plan) {
  return conjugationInverts(plan.type(), plan.width()) || plan.middleShift() != 0 ? 1 : 2;
}
inline u32 middleTwiddleSets(const Plan& plan) { return conjugationInverts(plan.type(), plan.middle) ? 1 : 2; }
inline u32 rowTwiddles(const Pass& rows) {  // at most
  return (isExact(rows.type) ? 2 : 1) * (rows.outer * (1 + rows.mid + rows.inner) + rows.inner * rows.mid);
}
inline u32 directPowers(const Pass& columns) {
  const bool worthTabulating = isExact(columns.type) && columns.mid * columns.inner <= (columns.whole ? 128 : 64);
  return columns.outer > 8 && !worthTabulating ? 4 : columns.outer;
}
inline u32 tabulatedPowers(const Pass& columns) {
  return directPowers(columns) - 1 + (columns.outer - 1) / directPowers(columns);
}
inline u32 columnTwiddles(const Pass& columns) {
  return tabulatedPowers(columns) * (columns.mid * columns.inner / 2 + 1) + columns.mid * columns.inner;
}

// What a group needs for an exchange of `layoutPoints` and its twiddles. A column kernel keeps one number more.
inline u32 groupLocalBytes(const Pass& pass, bool rows, u32 layoutPoints) {
  return pass.localBytes(layoutPoints, rows ? rowTwiddles(pass) : columnTwiddles(pass) + 1);
}

bool isRadix(u32 n);

// An integer transform has its odd factors in the middle pass and in the outer and mid stages of the rows alone. There
// they leave row -k the mirror of row k.
bool hasRoots(const Pass& pass, bool rows);

// Whether the kernels can be built for it, on a device large enough.
bool isValid(const Plan& plan);

// Such as "c2x16.16.8r128w-m1-r15.16.8r128w-t8k4": columns, middle, rows, then tilePairs and keep. An integer
// transform starts with "m61-" or "m31m61-".
std::string toText(const Plan& plan);
std::optional<Plan> planFromText(const std::string& text);

}  // namespace nightjar
