#include "queue/line_picker.h"

#include <algorithm>
#include <tuple>

#include "base/log.h"
#include "base/text.h"
#include "gimps/work_line.h"

namespace nightjar {
namespace {

constexpr u32 mostExplainedAtOnce = 100;

}  // namespace

LinePicker::Known LinePicker::learn(std::string_view line, const std::string& name, std::size_t number) {
  const WorkLine parsed = parseWorkLine(line);
  if (parsed.task) {
    return {parsed.task->kind == Task::Kind::cert ? Meaning::cert : Meaning::otherWork, parsed.task->exponent};
  }
  if (!parsed.refusal) return {};
  if (parsed.refusal->cause == "encoding") return {Meaning::unreadable};  // the file as a whole gets the message
  if (++newRefusals_ <= mostExplainedAtOnce) {
    log("{} line {} is passed over ({}): {}: {}", name, number, parsed.refusal->cause, parsed.refusal->explanation,
        excerpt(workLineBody(line)));
  }
  return {};
}

std::optional<FoundLine> LinePicker::pick(std::string_view text, const std::string& name,
                                          const std::function<bool(const Task&)>& runnable) {
  const std::vector<std::string_view> lines = splitLines(text);
  std::vector<std::tuple<Meaning, u32, std::size_t>> order;
  sawUnreadableLines_ = false;
  newRefusals_ = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto [entry, isNew] = known_.try_emplace(std::hash<std::string_view>()(workLineBody(lines[i])));
    if (isNew) entry->second = learn(lines[i], name, i + 1);
    const auto [meaning, exponent] = entry->second;
    if (meaning == Meaning::unreadable) sawUnreadableLines_ = true;
    if (exponent != 0) order.emplace_back(meaning, smallestFirst_ ? exponent : 0, i);
  }
  if (newRefusals_ > mostExplainedAtOnce) {
    log("{} more lines of {} are passed over", newRefusals_ - mostExplainedAtOnce, name);
  }
  std::ranges::sort(order);
  for (const auto& [meaning, exponent, index] : order) {
    std::optional<Task> task = parseWorkLine(lines[index]).task;
    if (task && runnable(*task)) return FoundLine{lines[index], std::move(*task)};
  }
  return std::nullopt;
}

}  // namespace nightjar
