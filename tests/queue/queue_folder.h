// A folder with a work queue, and jobs that finish at once.
#pragma once

#include <gtest/gtest.h>

#include <thread>

#include "base/text.h"
#include "queue/work_queue.h"
#include "support/log_capture.h"
#include "support/quick_folder.h"

namespace nightjar {

// PRP and LL lines get P-1 first if they ask for it, and trial factoring gives a result for each bit level.
inline Outcome instantOutcome(const Task& task) {
  if (task.needsPm1First()) return {{{task.exponent, 0, Pm1Result{100}}}, task.afterPm1()};
  if (task.kind != Task::Kind::factor) return {{{task.exponent, 0, LlResult{}}}};
  Outcome outcome;
  for (u32 bits = task.bitLow; bits < task.bitHigh; ++bits) {
    outcome.results.push_back({task.exponent, 0, TfResult{bits, bits + 1}});
  }
  return outcome;
}

inline void drainQueue(WorkQueue& queue) {
  for (;;) {
    if (const std::optional<Task> task = queue.take()) {
      queue.finish(*task, instantOutcome(*task));
    } else if (queue.mayBringWork()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    } else {
      queue.close();
      return;
    }
  }
}

class QueueFolder {
 public:
  fs::path operator/(const fs::path& name) const { return folder_ / name; }

  QueueSettings settings() const { return {.files = {folder_.path()}}; }

  // The file is dated back, as one that is no longer being written. MinGW sets whole seconds, so each gets its
  // own minute, lest a rewrite look like no change.
  void put(const fs::path& name, std::string_view text) const {
    createFolder((folder_ / name).parent_path());
    replaceFile(folder_ / name, text);
    fs::last_write_time(folder_ / name, fs::file_time_type::clock::now() - std::chrono::minutes(++puts_));
  }

  std::string get(const fs::path& name) const { return readFileIfPresent(folder_ / name, 1 << 26).value_or("(none)"); }

  // Such as "127 PM1, 127 LL".
  std::string reported(const fs::path& name = "results.txt") const {
    const std::string text = readFileIfPresent(folder_ / name, 1 << 26).value_or("");
    std::string summary;
    for (const std::string_view line : splitLines(text)) {
      const auto between = [&](std::string_view start, char end) {
        const std::string_view rest = line.substr(line.find(start) + start.size());
        return std::string(rest.substr(0, rest.find(end)));
      };
      const bool whole = line.starts_with('{') && line.ends_with("\"}\n");
      summary += (summary.empty() ? "" : ", ");
      summary += whole ? between("\"exponent\":", ',') + ' ' + between("\"worktype\":\"", '"') : "?";
    }
    return summary;
  }

  // Every file but the instances' locks.
  std::string files() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder_.path())) {
      if (entry.is_directory() || entry.path().filename() == "lock") continue;
      names.push_back(storedText(entry.path().lexically_relative(folder_.path())));
    }
    std::sort(names.begin(), names.end());
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : " ") + name;
    return list;
  }

 private:
  ScratchFolder folder_ = quickFolder();
  mutable int puts_ = 0;
};

inline void runQueueOnce(const QueueSettings& settings, Log& log) {
  WorkQueue queue(settings, log);
  drainQueue(queue);
}

class QueueTest : public testing::Test, public QueueFolder {
 protected:
  static Task next(WorkQueue& queue, const Taker& taker = {}) { return queue.take(taker).value_or(Task{}); }

  static void finishNext(WorkQueue& queue) {
    const Task task = next(queue);
    queue.finish(task, instantOutcome(task));
  }

  void runOnce() { runQueueOnce(settings(), log); }

  std::size_t timesLogged(std::string_view part) const {
    const std::string text = log.text();
    return static_cast<std::size_t>(std::ranges::count_if(
        splitLines(text), [&](std::string_view line) { return line.find(part) != std::string_view::npos; }));
  }

  MemoryLog log;
};

}  // namespace nightjar
