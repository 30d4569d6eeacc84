#include "status/status_tables.h"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "base/system/system.h"
#include "run/progress_log.h"

namespace nightjar {
namespace {

std::string endInWords(const StatusReport& report, std::optional<double> seconds) {
  constexpr double century = 3.2e9;
  if (!seconds) return "unknown";
  if (*seconds > century) return "in over a century";
  if (!report.running) return formatDuration(*seconds) + " after a start";
  return fmt::format("in {}, {}", formatDuration(*seconds), clockTime(report.time + *seconds));
}

StatusTable cardTable(const StatusReport& report) {
  StatusTable table{"Devices", {{"Device", "Errors", "Job"}}};
  for (const CardStatus& card : report.record.cards) {
    const std::string name = fmt::format("{}: {}", card.device, card.name);
    const std::string errors = std::to_string(card.errors);
    for (const JobStatus& job : card.jobs) table.rows.push_back({name, errors, job.text.empty() ? job.line : job.text});
    if (!card.failure.empty()) {
      table.rows.push_back({name, errors, "dropped: " + card.failure});
    } else if (card.jobs.empty()) {
      table.rows.push_back({name, errors, report.running ? "idle" : "stopped"});
    }
  }
  return table;
}

StatusTable queueTable(const StatusReport& report) {
  constexpr std::size_t mostShown = 50;
  StatusTable table{"Queue", {{"Line", "File", "Device", "Done", "Estimated end"}}};
  for (const LineReport& line : std::span(report.lines).first(std::min(report.lines.size(), mostShown))) {
    table.rows.push_back({line.asWritten, line.file, line.device ? std::to_string(*line.device) : "",
                          fmt::format("{:.2f}%", 100 * line.fractionDone), endInWords(report, line.secondsLeft)});
  }
  const std::size_t lines = report.lines.size();
  table.note = lines == 0 ? "No work is left."
                          : fmt::format("{} line{}{}. Estimated end: {}.", lines, lines == 1 ? "" : "s",
                                        lines > mostShown ? fmt::format(", of which {} are shown", mostShown) : "",
                                        endInWords(report, report.secondsLeft));
  return table;
}

// The file may hold other programs' results, with any type for any key.
std::string fieldOf(const nlohmann::json& result, const char* key) {
  if (!result.contains(key)) return "";
  const nlohmann::json& value = result[key];
  std::string text;
  for (const nlohmann::json& each : value.is_array() ? value : nlohmann::json::array({value})) {
    text += (text.empty() ? "" : " ") + (each.is_string() ? each.get<std::string>() : each.dump());
  }
  return text;
}

std::string verdictOf(const nlohmann::json& result) {
  std::string status = fieldOf(result, "status");
  if (status == "P") return fieldOf(result, "worktype") == "LL" ? "PRIME" : "PROBABLE PRIME";
  return status == "C" ? "composite" : status == "F" ? "factor" : status == "NF" ? "no factor" : status;
}

StatusTable resultTable(const StatusReport& report) {
  StatusTable table{"Latest results", {{"Time, UTC", "Exponent", "Work", "Outcome", "Factors or res64"}}};
  for (const std::string& line : report.results) {
    const nlohmann::json result = nlohmann::json::parse(line);
    table.rows.push_back({fieldOf(result, "timestamp"), fieldOf(result, "exponent"), fieldOf(result, "worktype"),
                          verdictOf(result), fieldOf(result, "factors") + fieldOf(result, "res64")});
  }
  if (report.results.empty()) table.note = "None yet.";
  return table;
}

}  // namespace

std::string clockTime(double time) { return fmt::format("{:%F %R}", localTime(static_cast<std::time_t>(time))); }

std::string statusHeadline(const StatusReport& report) {
  const StatusRecord& record = report.record;
  std::string text = fmt::format("nightjar is {} in {}", report.running ? "running" : "not running", report.folder);
  if (!record.user.empty()) text += " for " + record.user;
  if (!record.computer.empty()) text += " on " + record.computer;
  return record.time > 0 ? fmt::format("{}; last heard from {}", text, clockTime(record.time)) : text;
}

std::vector<StatusTable> statusTables(const StatusReport& report) {
  std::vector<StatusTable> tables{queueTable(report), resultTable(report)};
  if (!report.record.cards.empty()) tables.insert(tables.begin(), cardTable(report));
  return tables;
}

}  // namespace nightjar
