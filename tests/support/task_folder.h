// Runs single tasks in a scratch folder, on GMP engines that can be made to fail.
#pragma once

#include <gtest/gtest.h>

#include "support/faulty_engine.h"
#include "support/log_capture.h"
#include "support/quick_folder.h"
#include "work/dispatch.h"

namespace nightjar {

inline std::string bytesOf(const fs::path& file) { return readFile(file, u64{1} << 26); }
inline fs::path testData(const fs::path& name) { return TEST_DATA / name; }

class TaskFolder : public testing::Test {
 protected:
  TaskFolder() { options.dir = folder.path(); }

  // Each call is like a new start of the program.
  template <class Action>
  auto inContext(Action action, u64 iterations = 0) {
    Stop stop;
    engines.faults.onProducts = [&](u64 products) {
      if (products >= stopAtProduct) stop.request();
    };
    Runner runner(testLog(), stop, background, {.iters = iterations, .diskPatience = diskPatience});
    return action(Context{options, testLog(), stop, runner, *source, card, folder / "proof",
                          [this](u32 exponent) { return folder / fmt::format("M{}.cert", exponent); },
                          knownFactorsNow});
  }

  Outcome run(const Task& task, u64 iterations = 0) {
    return inContext([&](const Context& context) { return runTask(context, task).get(); }, iterations);
  }

  void runOnly(const Task& task, u64 iterations) { EXPECT_THROW(run(task, iterations), Stopped); }

  // Cleans up as the work loop does.
  template <class Details>
  Details finish(const Task& task) {
    const Outcome outcome = run(task);
    for (const fs::path& leftover : outcome.leftovers) removePath(leftover);
    return std::get<Details>(outcome.results.at(0).details);
  }

  // A file, or all that a folder holds. MinGW's fs::copy takes any two folders for the same one.
  void copyIn(const fs::path& data, const fs::path& to = "") const {
    if (fs::is_directory(testData(data))) {
      for (const fs::path& entry : listFolder(testData(data))) copyIn(data / entry.filename(), to / entry.filename());
      return;
    }
    const fs::path copy = folder / (to.empty() ? data.filename() : to);
    createFolder(copy.parent_path());
    fs::copy_file(testData(data), copy);
  }

  std::map<fs::path, std::string> allFiles() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) files[entry.path().lexically_relative(folder.path())] = bytesOf(entry.path());
    }
    return files;
  }

  void flipByte(const fs::path& name, std::size_t at) const {
    std::string bytes = bytesOf(folder / name);
    bytes.at(at) ^= 1;
    replaceFile(folder / name, bytes);
  }

  LogCapture logged;
  ScratchFolder folder = quickFolder();
  Options options;
  FaultyEngineSource engines;
  EngineSource* source = &engines;  // a test may put another in its place
  Device* card = nullptr;
  Background background;
  std::chrono::milliseconds diskPatience{0};
  std::function<std::vector<mpz_class>(const Task&)> knownFactorsNow = &Task::knownFactors;
  u64 stopAtProduct = Faults::never;
};

}  // namespace nightjar
