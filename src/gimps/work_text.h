// Pieces of a work file's text. Every line that is not the subject of an edit keeps its bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gimps/task.h"

namespace nightjar {

constexpr u64 maxWorkFileBytes = 64 << 20;

struct FoundLine {
  std::string_view line;  // with its ending
  Task task;              // as the line now has it
};

// The line that a result for `task` answers: the first that is still the same, or else the first with the same AID,
// or else the first with the same work.
std::optional<FoundLine> findWorkLine(const std::vector<std::string_view>& lines, const Task& task);

// The line with other work in it. It keeps its comment and its ending.
std::string withWork(std::string_view line, const Task& task);

bool endsLine(std::string_view text);                  // true for no text too
std::string_view lineEndingOf(std::string_view text);  // CRLF if the text has any, or else LF

// Filler is a comment line that only takes up room: spaces, then "#~". It stands where a line was, until the text
// below can be moved up. A beginning of it, as a crash may leave, is white space before whatever is appended next.
constexpr std::size_t shortestFiller = 3;
std::string filler(std::size_t bytes);  // 0, or from shortestFiller
bool isFiller(std::string_view line);
std::string withoutFiller(std::string_view text);

}  // namespace nightjar
