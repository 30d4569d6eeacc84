#include "queue/results_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/system/system.h"
#include "base/text.h"

namespace nightjar {

std::string recentResults(const fs::path& file) {
  constexpr u64 mostBytes = 128 * 1024;
  const std::optional<File> opened = File::openIfPresent(file);
  if (!opened) return "";
  const u64 size = opened->size();
  std::string tail(std::min(size, mostBytes), '\0');
  tail.resize(opened->readAt(size - tail.size(), tail));
  return tail;
}

bool closesAssignment(std::string_view results, const Task& task) {
  if (results.find(task.aid) == std::string_view::npos) return false;
  return std::ranges::any_of(splitLines(results), [&](std::string_view line) {
    if (line.find(task.aid) == std::string_view::npos) return false;
    nlohmann::json result = nlohmann::json::parse(line, nullptr, false);
    return result.is_object() && result["aid"] == task.aid && result["exponent"] == task.exponent &&
           result["worktype"] == (task.kind == Task::Kind::prp ? "PRP-3" : "LL") &&
           result["known-factors"].size() == task.knownFactors.size();
  });
}

}  // namespace nightjar
