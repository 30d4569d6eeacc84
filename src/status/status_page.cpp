// status.html. All text goes through escaped(), and the page's policy forbids scripts and fetches besides.
#include <algorithm>
#include <array>
#include <cmath>

#include "status/status_tables.h"
#include "status/status_views.h"

namespace nightjar {
namespace {

constexpr std::string_view pageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta http-equiv="refresh" content="15">
<title>nightjar</title>
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 72em; margin: 1em auto; padding: 0 1em; overflow-wrap: break-word }
h2 { font-size: 1.1em; margin: 1.5em 0 .4em }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .25em 1.2em .25em 0; border-bottom: 1px solid #8884; white-space: nowrap }
svg { width: 100%; min-width: 36em; max-width: 56em; font-size: 13px; fill: currentColor }
svg line { stroke: #8884 }
svg path { fill: none; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round }
</style>
<h1>nightjar</h1>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    html +=
        std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return html;
}

std::string tableHtml(const StatusTable& table) {
  std::string html = fmt::format("<h2>{}</h2>\n", escaped(table.title));
  if (table.rows.size() > 1) {
    html += "<div><table>\n";
    for (const std::vector<std::string>& row : table.rows) {
      html += "<tr>";
      for (const std::string& cell : row) {
        html += fmt::format("<{0}>{1}</{0}>", &row == &table.rows.front() ? "th" : "td", escaped(cell));
      }
      html += "</tr>\n";
    }
    html += "</table></div>\n";
  }
  return table.note.empty() ? html : fmt::format("{}<p>{}</p>\n", html, escaped(table.note));
}

// The next of 1, 2 or 5 times a power of ten.
double roundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

// A line for each card, broken where it did no such work or the program was not running. Empty without any data.
std::string plotHtml(const std::vector<CardStatus>& cards, std::string_view title, double SpeedSample::*speed) {
  constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                  "#e69f00", "#56b4e9", "#999999", "#8c6d31"};
  constexpr double left = 70;
  constexpr double width = 720;
  constexpr double bottom = 210;
  constexpr double height = 200;
  double first = INFINITY;
  double last = 0;
  double fastest = 0;
  for (const CardStatus& card : cards) {
    for (const SpeedSample& sample : card.history) {
      first = std::min(first, sample.time);
      last = std::max(last, sample.time);
      fastest = std::max(fastest, sample.*speed);
    }
  }
  if (fastest <= 0) return "";
  const double span = std::max(last - first, 1.0);
  const double step = roundStep(fastest / 4);
  const auto steps = static_cast<int>(std::ceil(fastest / step));
  const auto y = [&](double value) { return bottom - height * value / (steps * step); };

  std::string html =
      fmt::format("<h2>{0}</h2>\n<div><svg viewBox=\"0 0 800 240\" role=\"img\" aria-label=\"{0}\">\n", title);
  for (int i = 0; i <= steps; ++i) {
    html +=
        fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2:.0f}" y2="{2:.0f}"/><text x="{0}" y="{2:.0f}" dx="-8" dy="4" )"
                    R"(text-anchor="end">{3:.8g}</text>)",
                    left, left + width, y(i * step), i * step);
  }
  html += fmt::format(R"(<text x="{}" y="232">{}</text><text x="{}" y="232" text-anchor="end">{}</text>)", left,
                      clockTime(first), left + width, clockTime(last));
  std::string legend;
  for (std::size_t i = 0; i < cards.size(); ++i) {
    std::string path;
    double before = -INFINITY;
    for (const SpeedSample& sample : cards[i].history) {
      if (sample.*speed <= 0) {
        before = -INFINITY;
        continue;
      }
      const bool joined = sample.time - std::exchange(before, sample.time) < std::max(90.0, span / 100);
      path += fmt::format("{}{:.1f} {:.1f}{}", joined ? 'L' : 'M', left + width * (sample.time - first) / span,
                          y(sample.*speed), joined ? "" : "h0");
    }
    const char* colour = colours.at(i % colours.size());
    html += fmt::format("\n<path stroke=\"{}\" d=\"{}\"/>", colour, path);
    legend += fmt::format("<span style=\"color:{}\">&#9632;</span>&nbsp;{}: {} ", colour, cards[i].device,
                          escaped(cards[i].name));
  }
  return fmt::format("{}\n</svg></div>\n<p>{}</p>\n", html, legend);
}

}  // namespace

std::string statusPage(const StatusReport& report) {
  std::string html = fmt::format("{}<p id=\"headline\">{}</p>\n", pageHead, escaped(statusHeadline(report)));
  for (const StatusTable& table : statusTables(report)) html += tableHtml(table);
  html += plotHtml(report.record.cards, "Iterations a second", &SpeedSample::iterationsPerSecond);
  html += plotHtml(report.record.cards, "Trial factoring, GHz-days a day", &SpeedSample::gigahertzDaysPerDay);
  return html + "</html>\n";
}

}  // namespace nightjar
