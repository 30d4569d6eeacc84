// What must hold for any text at all. The fuzzers and the seeded property tests share these.
#pragma once

#include <random>
#include <stdexcept>

#include "base/text.h"
#include "gimps/work_line.h"
#include "gimps/work_text.h"

namespace nightjar {

inline void mustHold(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

inline std::vector<std::string> listedWork(std::string_view text) {
  std::vector<std::string> work;
  for (const std::string_view line : splitLines(text)) {
    if (const auto task = parseWorkLine(line).task) work.push_back(formatWorkLine(*task));
  }
  return work;
}

inline void checkWorkTextProperties(std::string_view text) {
  const std::vector<std::string> work = listedWork(text);
  std::string whole;
  std::size_t index = 0;
  for (const std::string_view line : splitLines(text)) {
    whole += line;
    const WorkLine parsed = parseWorkLine(line);
    mustHold(!parsed.refusal || (!parsed.task && isUtf8(parsed.refusal->explanation)), "a refusal can be printed");
    if (!parsed.task || ++index > 4) continue;  // each round reads the whole text again
    const std::string written = formatWorkLine(*parsed.task);
    const std::optional<Task> again = parseWorkLine(written).task;
    mustHold(again && sameWork(*again, *parsed.task) && formatWorkLine(*again) == written &&
                 again->needsPm1First() == parsed.task->needsPm1First(),
             "a written line means what was read");
    mustHold(findWorkLine(splitLines(text), *parsed.task).has_value(), "a finished line is found");
    mustHold(listedWork(withWork(line, *parsed.task)) == std::vector{written}, "a line can be rewritten");
  }
  mustHold(whole == text, "the lines are the whole text");
  mustHold(listedWork(withoutFiller(text)) == work, "filler is never work");
}

// A few cuts, stray bytes and pieces of other samples.
inline std::string mutatedSample(const std::vector<std::string>& samples, std::mt19937& random) {
  const auto any = [&]() -> const std::string& { return samples[random() % samples.size()]; };
  std::string text = any() + any();
  for (auto edits = random() % 4; edits > 0; --edits) {
    const std::string& other = any();
    const std::string piece = random() % 3 == 0 ? std::string(1, static_cast<char>(random()))
                                                : other.substr(random() % other.size(), random() % 6);
    const std::size_t at = random() % (text.size() + 1);
    text.replace(at, random() % 3, piece);
  }
  return text;
}

}  // namespace nightjar
