#include "ibdwt/plan/plan.h"

#include <fmt/core.h>

#include <cstdio>

namespace nightjar {
namespace {

std::string toText(const Pass& pass) {
  return fmt::format("{}.{}{}.{}r{}{}", pass.outer, pass.mid,
                     pass.secondMid > 1 ? fmt::format(".{}", pass.secondMid) : "", pass.inner, pass.registers,
                     pass.whole ? 'w' : 'h');
}

// Returns what follows the pass.
const char* readPass(const char* text, Pass& pass) {
  char exchange = 0;
  int read = 0;
  if (std::sscanf(text, "%2u.%2u.%2u.%2ur%3u%c%n", &pass.outer, &pass.mid, &pass.secondMid, &pass.inner,
                  &pass.registers, &exchange, &read) < 6) {
    pass.secondMid = 1;
    std::sscanf(text, "%2u.%2u.%2ur%3u%c%n", &pass.outer, &pass.mid, &pass.inner, &pass.registers, &exchange, &read);
  }
  pass.whole = exchange == 'w';
  return text + read;
}

}  // namespace

// Neighbouring columns would move by different amounts, and so split the pieces that have several.
u32 Plan::middleShift(Field field) const {
  if (conjugationInverts(field, middle) || !conjugationInverts(field, rows.length()) || columns.sequences > 1) return 0;
  u32 shift = 0;
  while (shift * rows.length() % oddPart(middle) != 1) shift += middle / oddPart(middle);
  return shift;
}

std::vector<PartRange> Plan::rowPrograms() const {
  const auto fields = fieldsOf(type());
  std::vector<PartRange> programs;
  for (u32 part = 0; part < fields.size(); ++part) {
    if (!joined || fields[part] != Field::fp32) programs.push_back({.first = part});
    programs.back().end = part + 1;
  }
  return programs;
}

// A middle pass can widen the pieces as far as each of its groups holds whole ones.
u32 Plan::rowColumns() const {
  const bool widens = middle > 1 && rows.length() / rows.outer % 4 == 0 && middleGroupSize % (2 * 4 * tilePairs) == 0;
  return widens ? 4 : columns.sequences;
}

// A lane has 16 bits for a place and 8 for the mid stages' frequency; see cl/fft/stages.cl.
bool isValid(const Pass& pass) {
  const bool radicesExist = isRadix(pass.outer) && isRadix(pass.inner) && (pass.mid == 1 || isRadix(pass.mid)) &&
                            (pass.secondMid == 1 || (pass.mid > 1 && isRadix(pass.secondMid)));
  if (!radicesExist || pass.values() > maxValues || pass.registers >= 256 || pass.points() > 60000 ||
      pass.mid * pass.secondMid > 256 || !hasRoots(pass.type, pass.length()))
    return false;
  if (pass.rows) return pass.sequences == 2 && conjugationInverts(pass.type, pass.inner);
  return (pass.sequences == 1 || pass.sequences == 2 || pass.sequences == 4) && pass.length() / pass.outer % 2 == 0 &&
         conjugationInverts(pass.type, pass.length());
}

bool passesMatch(const Plan& plan) {
  return (plan.middle == 1 || isRadix(plan.middle) || std::ranges::count(longMiddles, plan.middle) != 0) &&
         hasRoots(plan.type(), plan.width()) && u64{plan.height()} * plan.width() < (u64{1} << 29) &&
         plan.rows.length() / plan.rows.outer % plan.columns.sequences == 0 && plan.tiles() > 1;
}

bool isValid(const Plan& plan) {
  return plan.columns.type == plan.rows.type && isValid(plan.columns) && isValid(plan.rows) && passesMatch(plan) &&
         plan.tilePairs != 0 && plan.pairsPerPoint() % plan.tilePairs == 0 && plan.keep <= 16 &&
         (plan.canJoin() || !plan.joined) && !plan.parts().empty();
}

std::string toText(const Plan& plan) {
  return fmt::format("{}c{}x{}-m{}-r{}-t{}k{}{}", traitsOf(plan.type()).prefix, plan.columns.sequences,
                     toText(plan.columns), plan.middle, toText(plan.rows), plan.tilePairs, plan.keep,
                     plan.joined ? "j" : "");
}

// Whatever was not read, or not read as written, shows in the comparison at the end.
std::optional<Plan> planFromText(const std::string& text) {
  Plan plan;
  for (const NumberType type : numberTypes) {
    if (text.starts_with(traitsOf(type).prefix)) plan.columns.type = plan.rows.type = type;
  }
  const char* rest = text.c_str() + traitsOf(plan.type()).prefix.size();
  int read = 0;
  std::sscanf(rest, "c%2ux%n", &plan.columns.sequences, &read);
  rest = readPass(rest + read, plan.columns);
  read = 0;
  std::sscanf(rest, "-m%2u-r%n", &plan.middle, &read);
  std::sscanf(readPass(rest + read, plan.rows), "-t%3uk%2u", &plan.tilePairs, &plan.keep);
  plan.joined = text.ends_with('j');
  if (toText(plan) != text || !isValid(plan)) return std::nullopt;
  return plan;
}

}  // namespace nightjar
