// A plan is everything that the kernels are specialised by, except the exponent.
//
// The words, two to a point, fill a matrix row by row. The column pass transforms along columns and carries; the row
// pass transforms along rows and multiplies; a middle pass, if any, first cuts the rows into shorter ones. Each part
// of the element has a plane of the array, and its own row and middle passes.
#pragma once

#include <optional>
#include <string>

#include "ibdwt/plan/parts.h"
#include "ibdwt/plan/pass.h"

namespace nightjar {

// A middle pass is one butterfly in registers, and may also be as long as these, for devices with small groups.
constexpr std::array<u32, 2> longMiddles{36, 48};
constexpr u32 middleGroupSize = 64;  // several fit a compute unit even so, and take turns with memory

// The parts that one program of the row pass serves; see cl/pass/row_kernels.cl.
struct PartRange {
  u32 first = 0, end = 0;
};

struct Plan {
  Pass columns;
  u32 middle = 1;
  Pass rows{.rows = true};
  u32 tilePairs = 1;    // see cl/pass/layout.cl
  u32 keep = 16;        // sixteenths of the array that are held in the cache from one pass to the next
  bool joined = false;  // the FP32 part shares the row program of the small prime before it

  NumberType type() const { return rows.type; }
  std::vector<Part> parts() const { return partsOf(type(), words()); }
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
  u32 middleGroups() const {
    return bands() * static_cast<u32>(ceilDiv(2 * tilePairs * rows.length(), middleGroupSize));
  }
  bool canJoin() const { return middle == 1 && hasField(type(), Field::smallPrime); }
  std::vector<PartRange> rowPrograms() const;
  u32 rowColumns() const;  // in a piece of the row pass's layout

  // A row that is its own mirror takes a whole group; see tables/twiddles.cpp.
  u32 rowGroups(Field field) const {
    return regularRowGroups() + (conjugationInverts(field, middle) ? 1 : oddPart(middle));
  }
  u64 spectrumPoints(Field field) const { return u64{rowGroups(field)} * rows.points(); }

  u32 middleShift(Field field) const;  // see cl/pass/middle.cl
  u32 middleLocalBytes(Field field) const { return middle * 2 * tilePairs * traitsOf(field).bytes(); }

  // Two where the way back cannot use the conjugates of the twiddles of the way out.
  u32 rowTwiddleSets(Field field) const {
    return conjugationInverts(field, width()) || middleShift(field) != 0 ? 1 : 2;
  }
  u32 middleTwiddleSets(Field field) const { return conjugationInverts(field, middle) ? 1 : 2; }

  bool operator==(const Plan&) const = default;
};

// A Mersenne field has its odd factors in the middle pass and in the rows, their inner stage aside. There they leave
// row -k the mirror of row k.
bool isValid(const Pass& pass);

// Whether two valid passes go together. This is the cheap part of isValid.
bool passesMatch(const Plan& plan);

// Whether the kernels can be built for it, on a device large enough.
bool isValid(const Plan& plan);

// Such as "c2x16.16.8r128w-m1-r15.16.8r128w-t8k4": the number type's prefix, columns, middle, rows, then tilePairs and
// keep, and a "j" if it is joined. A pass of two stages has 1 as its mid radix, and one of four has four numbers.
std::string toText(const Plan& plan);
std::optional<Plan> planFromText(const std::string& text);

}  // namespace nightjar
