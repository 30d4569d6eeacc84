// A user's folder, for tests that go the whole way from work lines to results.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "base/scratch_folder.h"
#include "machine/work_loop.h"
#include "support/log_capture.h"

namespace nightjar {

// The files are not kept apart.
class OneLogFile : public LogFiles {
 public:
  explicit OneLogFile(Log& log) : log_(log) {}
  void write(std::string_view line) override { log_.write(line); }

 private:
  Log& log_;
};

inline Status workOnCards(const Options& options, std::vector<CardSlot> cards, const Stop& stop = Stop(),
                          Log& log = testLog()) {
  OneLogFile files(log);
  WorkQueue queue(queueSettings(options), log);
  Background background;
  return workThrough(queue, {options, std::move(cards), files, stop, background});
}

// For one worker.
inline CardSlot cardOf(EngineSource& engines, Device* device = nullptr) {
  return {.open = [&engines, device](Log&, const Stop&, const RunAlone&) {
    return Session{{std::shared_ptr<void>(), &engines}, device};
  }};
}

inline Status workInFolder(const Options& options, EngineSource& engines, Device* device = nullptr) {
  return workOnCards(options, {cardOf(engines, device)});
}

class JobFolder : public ScratchFolder {
 public:
  Options options{.dir = path()};

  void write(const fs::path& name, std::string_view text) const { replaceFile(*this / name, text); }
  std::string text(const fs::path& name) const { return readFileIfPresent(*this / name, 1 << 28).value_or(""); }

  Status work(EngineSource& engines) const { return workInFolder(options, engines); }

  std::vector<nlohmann::json> results() const {
    std::vector<nlohmann::json> found;
    std::istringstream lines(text("results.txt"));
    for (std::string line; std::getline(lines, line);) found.push_back(nlohmann::json::parse(line));
    return found;
  }
};

}  // namespace nightjar
