#include "ibdwt/plan/plan.h"

#include <fmt/core.h>

#include <cstdio>

namespace nightjar {
namespace {

std::string prefixOf(NumberType type) {
  return type == NumberType::m61 ? "m61-" : type == NumberType::m31m61 ? "m31m61-" : "";
}

bool isValid(const Pass& pass) {
  return isRadix(pass.outer) && (pass.mid == 1 || isRadix(pass.mid)) && isRadix(pass.inner) &&
         pass.values() <= maxValues && pass.registers < 256;
}

std::string toText(const Pass& pass) {
  return fmt::format("{}.{}.{}r{}{}", pass.outer, pass.mid, pass.inner, pass.registers, pass.whole ? 'w' : 'h');
}

}  // namespace

u32 Pass::midSequences() const {
  u32 held = sequences;
  while (held * mid > values()) held /= 2;
  return held;
}

// Neighbouring columns would move by different amounts, and so split the pieces that have several.
u32 Plan::middleShift() const {
  if (conjugationInverts(type(), middle) || !conjugationInverts(type(), rows.length()) || columns.sequences > 1)
    return 0;
  u32 shift = 0;
  while (shift * rows.length() % oddPart(middle) != 1) shift += middle / oddPart(middle);
  return shift;
}

// A middle pass can widen the pieces as far as each of its groups holds whole ones.
u32 Plan::rowColumns() const {
  const bool widens = middle > 1 && rows.mid * rows.inner % 4 == 0 && middleGroupSize % (2 * 4 * tilePairs) == 0;
  return widens ? 4 : columns.sequences;
}

u32 Plan::rowPlace(u32 pair, u32 side, u32 column) const {
  const u32 piece = rowColumns();
  return pair / tilePairs * (2 * width() * tilePairs) + column / piece * (2 * piece * tilePairs) +
         pair % tilePairs * (2 * piece) + side * piece + column % piece;
}

bool isRadix(u32 n) { return std::ranges::find(radices, n) != radices.end(); }

bool hasRoots(const Pass& pass, bool rows) {
  return hasRoots(pass.type, pass.length()) && conjugationInverts(pass.type, rows ? pass.inner : pass.length());
}

bool isValid(const Plan& plan) {
  if (plan.columns.type != plan.rows.type || !isValid(plan.columns) || !isValid(plan.rows) || plan.middle == 0 ||
      !hasRoots(plan.columns, false) || !hasRoots(plan.rows, true) || !hasRoots(plan.type(), plan.width()))
    return false;
  const u32 piece = plan.columns.sequences;
  return (piece == 1 || piece == 2 || piece == 4) && plan.rows.sequences == 2 &&
         (plan.middle == 1 || isRadix(plan.middle) || std::ranges::count(longMiddles, plan.middle) != 0) &&
         u64{plan.height()} * plan.width() < (u64{1} << 29) && plan.columns.mid * plan.columns.inner % 2 == 0 &&
         plan.rows.mid * plan.rows.inner % piece == 0 && plan.tiles() > 1 && plan.tilePairs != 0 &&
         plan.pairsPerPoint() % plan.tilePairs == 0 && plan.keep <= 16;
}

std::string toText(const Plan& plan) {
  return fmt::format("{}c{}x{}-m{}-r{}-t{}k{}", prefixOf(plan.type()), plan.columns.sequences, toText(plan.columns),
                     plan.middle, toText(plan.rows), plan.tilePairs, plan.keep);
}

std::optional<Plan> planFromText(const std::string& text) {
  Plan plan;
  Pass& c = plan.columns;
  Pass& r = plan.rows;
  for (const NumberType type : numberTypes) {
    if (text.starts_with(prefixOf(type))) c.type = r.type = type;
  }
  char columnExchange = 0;
  char rowExchange = 0;
  // Whatever was not read, or not read as written, shows in the comparison below.
  std::sscanf(text.c_str() + prefixOf(r.type).size(), "c%2ux%2u.%2u.%2ur%3u%c-m%2u-r%2u.%2u.%2ur%3u%c-t%3uk%2u",
              &c.sequences, &c.outer, &c.mid, &c.inner, &c.registers, &columnExchange, &plan.middle, &r.outer, &r.mid,
              &r.inner, &r.registers, &rowExchange, &plan.tilePairs, &plan.keep);
  c.whole = columnExchange == 'w';
  r.whole = rowExchange == 'w';
  if (toText(plan) != text || !isValid(plan)) return std::nullopt;
  return plan;
}

}  // namespace nightjar
