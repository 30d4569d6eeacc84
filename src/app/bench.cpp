// -bench: a row of measured figures for each exponent. Each kind of work adds its columns through `benchMeasures`.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>
#include <nlohmann/json.hpp>

#include "app/bench_figures.h"
#include "app/commands.h"
#include "machine/sharing.h"

namespace nightjar {
namespace {

// As many tests at once as -workers auto would run. A CPU is full with one.
std::vector<Figure> measureWholeCard(const Context& context, const CardSlot& slot, u32 exponent) {
  if (!slot.gpu || exponent < Card::smallestExponent) return {};
  NoLog quiet;
  std::deque<Session> sessions;
  const auto session = [&](u32 n) -> Session& {
    if (n == sessions.size()) sessions.push_back(slot.open(quiet, context.stop, [](const auto& timing) { timing(); }));
    return sessions[n];
  };
  const Sharing sharing = measureSharing(session, exponent, 0, context.stop);
  return {{"workers", "workers", static_cast<double>(sharing.workers)},
          {"card-us-per-iteration", "card us/it", 1e6 * sharing.seconds, 2}};
}

std::vector<u32> benchExponents(const Context& context) {
  if (!context.options.exponents.empty()) return context.options.exponents;
  if (!context.device->capabilities().gpu) return {216'091, 1'257'787, 5'000'011};
  return {5'000'011, 20'996'011, 57'885'161, 77'936'863, 136'279'841, 332'220'523, 999'999'937};
}

void printJsonRow(const Capabilities& device, u32 exponent, const std::vector<Figure>& figures) {
  nlohmann::ordered_json row{
      {"version", NIGHTJAR_VERSION}, {"device", device.name}, {"driver", device.driver}, {"exponent", exponent}};
  for (const Figure& figure : figures) {
    const double scale = std::pow(10, figure.decimals);
    row[figure.key] = figure.decimals == 0 ? nlohmann::ordered_json(std::llround(figure.value))
                                           : nlohmann::ordered_json(std::round(figure.value * scale) / scale);
  }
  fmt::print("{}\n", row.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

// The headings are printed again whenever the columns change, as they do when a kind of work does not fit.
void printTableRow(u32 exponent, const std::vector<Figure>& figures, std::string& lastHeadings) {
  std::string headings = fmt::format("{:>10}", "exponent");
  std::string row = fmt::format("{:>10}", exponent);
  for (const Figure& figure : figures) {
    const std::size_t width = std::max<std::size_t>(figure.heading.size(), 9);
    headings += fmt::format("  {:>{}}", figure.heading, width);
    row += fmt::format("  {:{}.{}f}", figure.value, width, figure.decimals);
  }
  if (std::exchange(lastHeadings, headings) != headings) fmt::print("{}\n", headings);
  fmt::print("{}\n", row);
}

}  // namespace

Status runBench(const Context& context, const CardSlot& slot) {
  Status status = Status::ok;
  std::string headings;
  const auto wholeCard = [&](const Context& same, u32 exponent) { return measureWholeCard(same, slot, exponent); };
  const std::vector<std::function<std::vector<Figure>(const Context&, u32)>> benchMeasures = {
      measurePrp, wholeCard, measurePm1, measureEcm, measureTf};
  for (const u32 exponent : benchExponents(context)) {
    std::vector<Figure> figures;
    for (const auto& measure : benchMeasures) {
      context.runner.throwIfStopped();
      try {
        std::ranges::move(measure(context, exponent), std::back_inserter(figures));
      } catch (const Error& error) {
        if (error.status() != Status::memory) throw;
        fmt::print(stderr, "{}\n", error.what());
        if (!context.options.exponents.empty()) status = Status::memory;
      }
    }
    if (figures.empty()) continue;
    if (context.options.json) {
      printJsonRow(context.device->capabilities(), exponent, figures);
    } else {
      printTableRow(exponent, figures, headings);
    }
    static_cast<void>(std::fflush(stdout));
  }
  return status;
}

}  // namespace nightjar
