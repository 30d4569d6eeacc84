// The text of one work file, indexed so that neither choosing a line nor finishing one costs more in a long file.
// Lines that cannot be used are explained in the log, once each.
#pragma once

#include <functional>
#include <unordered_map>

#include "base/log.h"
#include "gimps/work_text.h"

namespace nightjar {

// The views that it returns are parts of text(), and last until the next change.
class WorkIndex {
 public:
  // `name` is the file's, for the log.
  WorkIndex(std::string name, bool smallestFirst, Log& log)
      : name_(std::move(name)), smallestFirst_(smallestFirst), log_(log) {}

  const std::string& text() const { return text_; }

  // Only the new part is read if the text has just grown.
  void assign(std::string text);

  // Puts bytes in the place of as many. Filler over one whole line takes constant time.
  void overwrite(std::size_t offset, std::string_view bytes);

  // A last line without an ending may be half written, so it is not offered until it is accepted.
  std::string_view unendedLine() const { return std::string_view(text_).substr(indexed_); }
  void acceptUnendedLine() { indexUpTo(text_.size()); }

  // Offers the lines in the order in which they should run, and returns the first that is `wanted`. CERT lines come
  // first, because they are short and the server waits for them.
  std::optional<FoundLine> first(const std::function<bool(const Task&)>& wanted) const;

  std::vector<FoundLine> all() const;  // in the same order

  // From the top, and with the unended line, whatever it holds.
  std::vector<std::string_view> linesOf(u32 exponent) const;

  std::size_t fillerBytes() const { return fillerBytes_; }
  std::size_t firstFiller() const { return std::min(firstFiller_, text_.size()); }  // the end if there is none

  // Why the text is not UTF-8, and whether that hides lines which may be work or only comments.
  const std::optional<std::string>& encodingProblem() const { return encodingProblem_; }
  bool hasUnreadableLines() const { return hasUnreadableLines_; }

 private:
  enum class Meaning : u8 { cert, otherWork, unreadable, nothing };
  struct Known {
    Meaning meaning = Meaning::nothing;
    u32 exponent = 0;
  };
  struct Line : Known {
    u32 offset = 0;
    u32 size = 0;  // 0 once it is filler
  };

  void indexAll();
  void indexUpTo(std::size_t end);
  void noteFiller(std::size_t offset, std::size_t bytes);
  Known learn(std::string_view line);
  std::string_view textOf(const Line& line) const { return std::string_view(text_).substr(line.offset, line.size); }

  std::string name_;
  bool smallestFirst_;
  Log& log_;

  std::string text_;
  std::size_t indexed_ = 0, linesIndexed_ = 0;
  std::vector<Line> work_;                // from the top
  std::vector<u32> byTurn_, byExponent_;  // indices into work_
  std::size_t firstTurn_ = 0;             // those before it are all filler now
  std::size_t fillerBytes_ = 0, firstFiller_ = std::string::npos;

  std::optional<std::string> encodingProblem_;
  bool hasUnreadableLines_ = false;
  u32 newRefusals_ = 0;
  std::unordered_map<std::size_t, Known> known_;  // by the hash of the line's body
};

}  // namespace nightjar
