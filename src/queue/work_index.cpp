#include "queue/work_index.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "gimps/work_line.h"

namespace nightjar {
namespace {

constexpr u32 mostExplainedAtOnce = 100;

// Adds the indices up to `count` to a list that is sorted by `key`. Equal keys stay in the order of the file.
template <class Key>
void extendSorted(std::vector<u32>& indices, std::size_t count, Key key) {
  const auto old = std::ssize(indices);
  while (indices.size() < count) indices.push_back(static_cast<u32>(indices.size()));
  const auto before = [&](u32 a, u32 b) { return key(a) < key(b); };
  std::stable_sort(indices.begin() + old, indices.end(), before);
  std::inplace_merge(indices.begin(), indices.begin() + old, indices.end(), before);
}

}  // namespace

void WorkIndex::assign(std::string text) {
  const std::string_view indexed = std::string_view(text_).substr(0, indexed_);
  const bool grown = indexed.ends_with('\n') && text.starts_with(indexed);
  text_ = std::move(text);
  if (grown) return indexUpTo(text_.find_last_of("\r\n") + 1);
  indexAll();
}

void WorkIndex::overwrite(std::size_t offset, std::string_view bytes) {
  text_.replace(offset, bytes.size(), bytes);
  const auto line = std::ranges::lower_bound(work_, offset, {}, &Line::offset);
  if (line == work_.end() || line->offset != offset || line->size != bytes.size() || !isFiller(bytes)) {
    return indexAll();
  }
  noteFiller(offset, std::exchange(line->size, 0));
  while (firstTurn_ < byTurn_.size() && work_[byTurn_[firstTurn_]].size == 0) ++firstTurn_;
}

std::optional<FoundLine> WorkIndex::first(const std::function<bool(const Task&)>& wanted) const {
  for (std::size_t turn = firstTurn_; turn < byTurn_.size(); ++turn) {
    const std::string_view line = textOf(work_[byTurn_[turn]]);
    if (line.empty()) continue;
    if (std::optional<Task> task = parseWorkLine(line).task; task && wanted(*task)) {
      return FoundLine{line, std::move(*task)};
    }
  }
  return std::nullopt;
}

std::vector<FoundLine> WorkIndex::all() const {
  std::vector<FoundLine> lines;
  for (const u32 index : byTurn_) {
    const std::string_view line = textOf(work_[index]);
    if (std::optional<Task> task = parseWorkLine(line).task) lines.push_back({line, std::move(*task)});
  }
  return lines;
}

std::vector<std::string_view> WorkIndex::linesOf(u32 exponent) const {
  std::vector<std::string_view> lines;
  const auto exponentOf = [&](u32 index) { return work_[index].exponent; };
  for (auto at = std::ranges::lower_bound(byExponent_, exponent, {}, exponentOf);
       at != byExponent_.end() && exponentOf(*at) == exponent; ++at) {
    if (work_[*at].size != 0) lines.push_back(textOf(work_[*at]));
  }
  if (!unendedLine().empty()) lines.push_back(unendedLine());
  return lines;
}

void WorkIndex::indexAll() {
  work_.clear();
  byTurn_.clear();
  byExponent_.clear();
  linesIndexed_ = fillerBytes_ = 0;
  firstFiller_ = std::string::npos;
  encodingProblem_.reset();
  hasUnreadableLines_ = false;
  indexed_ = text_.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;  // it stays when the first line goes
  indexUpTo(std::max(indexed_, text_.find_last_of("\r\n") + 1));
}

void WorkIndex::indexUpTo(std::size_t end) {
  const std::string_view added = std::string_view(text_).substr(indexed_, end - indexed_);
  if (!encodingProblem_ && !isUtf8(added)) encodingProblem_ = nightjar::encodingProblem(text_);
  newRefusals_ = 0;
  for (const std::string_view line : splitLines(added)) {
    ++linesIndexed_;
    const std::size_t offset = std::exchange(indexed_, indexed_ + line.size());
    if (isFiller(line)) noteFiller(offset, line.size());
    const auto [entry, isNew] = known_.try_emplace(std::hash<std::string_view>()(workLineBody(line)));
    if (isNew) entry->second = learn(line);
    const Known& known = entry->second;
    if (known.meaning == Meaning::unreadable) hasUnreadableLines_ = true;
    if (known.exponent != 0) work_.push_back({known, static_cast<u32>(offset), static_cast<u32>(line.size())});
  }
  if (newRefusals_ > mostExplainedAtOnce) {
    log_("{} more lines of {} are passed over", newRefusals_ - mostExplainedAtOnce, name_);
  }
  extendSorted(byExponent_, work_.size(), [&](u32 index) { return work_[index].exponent; });
  extendSorted(byTurn_, work_.size(),
               [&](u32 index) { return std::pair(work_[index].meaning, smallestFirst_ ? work_[index].exponent : 0); });
  firstTurn_ = 0;
}

void WorkIndex::noteFiller(std::size_t offset, std::size_t bytes) {
  fillerBytes_ += bytes;
  firstFiller_ = std::min(firstFiller_, offset);
}

WorkIndex::Known WorkIndex::learn(std::string_view line) {
  const WorkLine parsed = parseWorkLine(line);
  if (parsed.task) {
    return {parsed.task->kind == Task::Kind::cert ? Meaning::cert : Meaning::otherWork, parsed.task->exponent};
  }
  if (!parsed.refusal) return {};
  if (parsed.refusal->cause == "encoding") return {Meaning::unreadable};  // the file as a whole gets the message
  if (++newRefusals_ <= mostExplainedAtOnce) {
    log_("{} line {} is passed over ({}): {}: {}", name_, linesIndexed_, parsed.refusal->cause,
         parsed.refusal->explanation, excerpt(workLineBody(line)));
  }
  return {};
}

}  // namespace nightjar
