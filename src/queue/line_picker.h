// Chooses the next line of a work file, and explains, once each, the lines that cannot be used.
//
// The file is read afresh for every choice, so what each line means is remembered, and only new lines are parsed.
#pragma once

#include <functional>
#include <unordered_map>

#include "gimps/work_text.h"

namespace nightjar {

class LinePicker {
 public:
  explicit LinePicker(bool smallestFirst) : smallestFirst_(smallestFirst) {}

  // CERT lines come first, because they are short and the server waits for them. `name` is the file's, for the log.
  std::optional<FoundLine> pick(std::string_view text, const std::string& name,
                                const std::function<bool(const Task&)>& runnable);

  // Whether the last text had lines that may be work, but in another encoding.
  bool sawUnreadableLines() const { return sawUnreadableLines_; }

 private:
  enum class Meaning : u8 { cert, otherWork, unreadable, nothing };
  struct Known {
    Meaning meaning = Meaning::nothing;
    u32 exponent = 0;
  };

  Known learn(std::string_view line, const std::string& name, std::size_t number);

  bool smallestFirst_;
  bool sawUnreadableLines_ = false;
  u32 newRefusals_ = 0;
  std::unordered_map<std::size_t, Known> known_;  // by the hash of the line's body
};

}  // namespace nightjar
