#include "ibdwt/plan/fft_choice.h"

#include <charconv>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

// A number with an optional K or M, in units of 1024; NaN for anything else.
double sizeFrom(std::string_view text) {
  double value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  const std::string_view unit(rest, text.end());
  if (error != std::errc{}) return NAN;
  return value * (unit.empty()                 ? 1
                  : unit == "K" || unit == "k" ? 1024
                  : unit == "M" || unit == "m" ? 1024 * 1024
                                               : NAN);
}

double wordsFrom(const std::string& text) {
  std::vector<double> fields;
  for (const std::string_view field : splitFields(text, ":")) fields.push_back(sizeFrom(field));
  // PRPLL may put a number type, which is below any width, before the shape, and a variant after it.
  if (fields.size() > 3 && fields.front() < 64) fields.erase(fields.begin());
  if (fields.size() == 3 || fields.size() == 4 || fields.size() == 5) return 2 * fields[0] * fields[1] * fields[2];
  return fields.size() == 1 ? fields[0] : NAN;
}

}  // namespace

FftChoice parseFft(const std::string& text) {
  if (text.empty()) return {};
  if (const auto plan = planFromText(text)) return {.plan = plan};
  if (text.size() == 2 && text[0] == '+' && text[1] >= '0' && text[1] <= '9')
    return {.longer = static_cast<u32>(text[1] - '0')};
  if (const double words = wordsFrom(text); words >= 1 && words <= 1 << 29) return {.words = static_cast<u32>(words)};
  throw Error(
      Status::usage,
      "-fft '{}' is not a size such as 7.5M, a shape such as 512:15:512, a step such as +1 or a plan from -tune", text);
}

}  // namespace nightjar
