// The curves of data/ecm/curves.csv, each with the least bounds at which it finds a known factor.
#pragma once

#include "base/files.h"
#include "base/text.h"
#include "gimps/task.h"

namespace nightjar {

struct ListedCurve {
  Task task;
  mpz_class factor;
};

inline std::vector<ListedCurve> listedCurves() {
  const std::string text = readFile(TEST_DATA "/ecm/curves.csv", 1 << 20);
  std::vector<ListedCurve> curves;
  for (const std::string_view line : splitLines(text)) {
    const std::vector<std::string_view> fields = splitFields(trim(line));
    const std::optional<u32> exponent = parseNumber<u32>(fields.at(0));
    if (!exponent) continue;
    curves.push_back({{.kind = Task::Kind::ecm,
                       .exponent = *exponent,
                       .b1 = parseNumber<u64>(fields.at(3)),
                       .b2 = parseNumber<u64>(fields.at(4)),
                       .curves = 1,
                       .sigma = parseNumber<u64>(fields.at(2))},
                      mpz_class(std::string(fields.at(1)))});
  }
  return curves;
}

}  // namespace nightjar
