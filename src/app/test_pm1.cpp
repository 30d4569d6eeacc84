// -test-pm1: P-1 must find each factor of a list, within the bounds given beside it.
#include <cstdio>

#include "app/commands.h"
#include "app/pm1_list.h"
#include "base/embedded.h"
#include "base/text.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

// A GPU also gets the rows whose GCD takes the CPU no more than seconds.
std::vector<Pm1Case> builtInPm1Cases(const Capabilities& device) {
  constexpr u32 largestQuickExponent = 30'000'000;
  const auto list = [](std::string_view path) { return parsePm1List(embeddedFile(path), path); };
  std::vector<Pm1Case> cases = list("test-pm1/pm1-small.csv");
  if (!device.gpu) return cases;
  for (const Pm1Case& row : list("test-pm1/pm1-large.csv")) {
    if (!row.longRun && row.exponent <= largestQuickExponent) cases.push_back(row);
  }
  return cases;
}

std::vector<Pm1Case> pm1CasesIn(const fs::path& file) {
  constexpr u64 mostBytes = 1 << 26;
  const std::optional<std::string> text = readFileIfPresent(file, mostBytes);
  if (!text) throw Error(Status::usage, "there is no file {}", file.string());
  std::vector<Pm1Case> cases = parsePm1List(*text, file.string());
  // A wrong row must not be blamed on the device.
  for (const Pm1Case& row : cases) {
    if (dividesMersenne(row.factor, row.exponent)) continue;
    throw Error(Status::usage, "{}: {} does not divide M{}; a spreadsheet rounds long numbers unless they are text",
                file.string(), excerpt(row.factor.get_str()), row.exponent);
  }
  return cases;
}

}  // namespace

Status runTestPm1(const Context& context) {
  const std::vector<fs::path>& files = context.options.files;
  const std::vector<Pm1Case> cases =
      files.empty() ? builtInPm1Cases(context.device->capabilities()) : pm1CasesIn(files.front());
  std::size_t missed = 0;
  runPm1List(context, cases, [&](const Pm1Case& row, const std::string& miss) {
    if (!miss.empty()) ++missed;
    fmt::print("{:>10}  B1={:<7} B2={:<8} {}  {}\n", row.exponent, row.bounds.b1, row.bounds.b2, row.factor.get_str(),
               miss.empty() ? "ok" : "MISSED: " + miss);
    static_cast<void>(std::fflush(stdout));
  });
  fmt::print("{} passed, {} failed\n", cases.size() - missed, missed);
  return missed == 0 ? Status::ok : Status::failed;
}

}  // namespace nightjar
