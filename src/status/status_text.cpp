// -status, for people and for scripts.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "status/status_tables.h"
#include "status/status_views.h"

namespace nightjar {
namespace {

// A terminal would obey control characters.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  return text;
}

std::string inColumns(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t widest = 72;  // a longer cell pushes only its own row out
  std::vector<std::size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::clamp(row[i].size(), widths[i], widest);
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("  {:{}}", printable(row[i]), widths[i]);
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

nlohmann::ordered_json wholeSeconds(std::optional<double> seconds) {
  return seconds ? nlohmann::ordered_json(std::round(*seconds)) : nullptr;
}

nlohmann::ordered_json cardJson(const CardStatus& card) {
  nlohmann::ordered_json json{{"device", card.device}, {"name", card.name}, {"errors", card.errors}};
  if (!card.failure.empty()) json["dropped"] = card.failure;
  json["jobs"] = nlohmann::ordered_json::array();
  for (const JobStatus& job : card.jobs) {
    json["jobs"].push_back({{"line", job.line},
                            {"progress", job.text},
                            {"steps-done", job.done},
                            {"steps", job.total},
                            {"us-per-step", 1e6 * job.secondsPerStep},
                            {"errors", job.errors}});
  }
  return json;
}

}  // namespace

std::string statusText(const StatusReport& report) {
  std::string text = printable(statusHeadline(report)) + '\n';
  for (const StatusTable& table : statusTables(report)) {
    text += fmt::format("\n{}\n", table.title);
    if (table.rows.size() > 1) text += inColumns(table.rows);
    if (!table.note.empty()) text += fmt::format("  {}\n", table.note);
  }
  return text;
}

std::string statusJson(const StatusReport& report) {
  using Json = nlohmann::ordered_json;
  Json json{{"running", report.running},
            {"folder", report.folder.string()},
            {"user", report.record.user},
            {"computer", report.record.computer},
            {"time", std::llround(report.time)},
            {"last-heard", report.record.time > 0 ? Json(std::llround(report.record.time)) : nullptr},
            {"seconds-left", wholeSeconds(report.secondsLeft)}};
  json["devices"] = Json::array();
  json["lines"] = Json::array();
  json["results"] = Json::array();
  for (const CardStatus& card : report.record.cards) json["devices"].push_back(cardJson(card));
  for (const LineReport& line : report.lines) {
    json["lines"].push_back({{"line", line.line},
                             {"file", line.file},
                             {"device", line.device ? Json(*line.device) : nullptr},
                             {"done", line.fractionDone},
                             {"seconds-left", wholeSeconds(line.secondsLeft)}});
  }
  for (const std::string& result : report.results) json["results"].push_back(Json::parse(result));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace nightjar
