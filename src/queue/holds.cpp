#include "queue/holds.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "gimps/work_line.h"

namespace nightjar {

void Holds::passOver(const Task& task, std::string_view why, std::optional<u32> card) {
  log_("{} is passed over: {}", excerpt(formatWorkLine(task)), why);
  passedOver_.emplace(formatWorkLine(task), card);
  postponed_.erase(task.exponent);
  ++passedOverInARow_[card];
}

void Holds::postpone(const Task& task, const Error& why) {
  Pause& pause = postponed_[task.exponent];
  if (pause.why != why.what()) {
    log_("{} is set aside, and will be tried again: {}", excerpt(formatWorkLine(task)), why.what());
  }
  pause = {task, why.what(), pause.endless || dynamic_cast<const Postponed*>(&why) != nullptr, pause.tries + 1};
}

void Holds::noteFinished(const Task& task) {
  postponed_.erase(task.exponent);
  passedOverInARow_.clear();
}

bool Holds::allows(const Task& task, u32 card) const {
  if (const auto found = postponed_.find(task.exponent); found != postponed_.end()) {
    const Pause& pause = found->second;
    if (!sameWork(task, pause.task) || pause.age.seconds() < std::min(std::exp2(pause.tries - 1), 300.0)) return false;
  }
  if (passedOver_.empty()) return true;
  const std::string line = formatWorkLine(task);
  return !passedOver_.contains({line, card}) && !passedOver_.contains({line, std::nullopt});
}

bool Holds::lineAfterLineFails(u32 card) const {
  std::size_t failures = postponed_.size();
  for (const auto& [where, count] : passedOverInARow_) failures += where.value_or(card) == card ? count : 0;
  return failures >= 3;
}

void Holds::keepOnly(const std::function<bool(const Task&)>& stillListed) {
  std::erase_if(postponed_, [&](const auto& each) { return !stillListed(each.second.task); });
}

// Three tries span three seconds, which outlasts a hiccup and does not keep a user waiting for a lasting fault.
bool Holds::anyWorthWaitingFor() const {
  return std::ranges::any_of(postponed_, [](const auto& each) { return each.second.endless || each.second.tries < 3; });
}

}  // namespace nightjar
