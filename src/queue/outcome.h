// What a job hands back to the work queue.
#pragma once

#include <optional>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "gimps/result.h"
#include "gimps/task.h"

namespace nightjar {

struct Outcome {
  std::vector<Result> results;
  // Replaces the line instead of removing it, and is what take() gives next: task.afterPm1(), or the higher bit levels.
  std::optional<Task> rest;
  // Files and folders to delete once the results are written, even if that is after a restart. A CERT's start file
  // need not be named, nor the exponent's folders, which go once they are empty.
  std::vector<fs::path> leftovers;
};

// Thrown by a job that cannot go on now, but has saved its work and may go on later, as when the disk is full. Its line
// and its files stay, other lines run, and it is started again after a pause, for as long as it takes.
class Postponed : public Error {
 public:
  using Error::Error;
  explicit Postponed(const Error& cause) : Error(cause) {}
};

}  // namespace nightjar
