// A user's folder, for tests that go the whole way from work lines to results.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "base/scratch_folder.h"
#include "work/work_loop.h"

namespace nightjar {

// One run of the program's loop, on one card with one worker.
inline Status workInFolder(const Options& options, EngineSource& engines, Device* device = nullptr) {
  WorkQueue queue(queueSettings(options), processLog());
  Background background;
  return workThrough(queue, options, background, engines, device);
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
