#include "gimps/work_text.h"

#include "base/text.h"
#include "gimps/work_line.h"

namespace nightjar {

std::optional<FoundLine> findWorkLine(const std::vector<std::string_view>& lines, const Task& task) {
  const std::string wanted = formatWorkLine(task);
  std::optional<FoundLine> best;
  for (const std::string_view line : lines) {
    const std::optional<Task> listed = parseWorkLine(line).task;
    if (!listed || !sameWork(*listed, task)) continue;
    if (formatWorkLine(*listed) == wanted) return FoundLine{line, *listed};
    if (!best || (listed->aid == task.aid && best->task.aid != task.aid)) best = FoundLine{line, *listed};
  }
  return best;
}

std::string withWork(std::string_view line, const Task& task) {
  const std::string_view body = workLineBody(line);
  const auto start = static_cast<std::size_t>(body.data() - line.data());
  return std::string(line).replace(start, body.size(), formatWorkLine(task));
}

bool endsLine(std::string_view text) { return text.empty() || text.ends_with('\n') || text.ends_with('\r'); }

std::string_view lineEndingOf(std::string_view text) {
  return text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
}

std::string filler(std::size_t bytes) { return bytes == 0 ? "" : std::string(bytes - shortestFiller, ' ') + "#~\n"; }

// Editors and AutoPrimeNet may have changed its spaces and its ending.
bool isFiller(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return line == "#~\n" || line == "#~\r\n";
}

std::string withoutFiller(std::string_view text) {
  std::string kept;
  for (const std::string_view line : splitLines(text)) {
    if (!isFiller(line)) kept += line;
  }
  return kept;
}

}  // namespace nightjar
