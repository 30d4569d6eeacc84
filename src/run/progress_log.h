// The lines that show a phase's progress. AutoPrimeNet parses them: docs/running.md gives the forms that must be kept.
#pragma once

#include <string>

#include "base/stopwatch.h"
#include "run/runner.h"

namespace nightjar {

std::string formatWords(u32 words);          // 512K, 7.5M
std::string formatDuration(double seconds);  // 42s, 7m 05s, 4h 32m, 12d 03h

class ProgressLog {
 public:
  ProgressLog(Log& log, const Phase& phase) : log(log), phase_(phase) {}
  ~ProgressLog();

  void transform(u32 words) const;

  // Speed is measured from restart() to measure(), for which the device must have caught up.
  void restart(u64 done);
  void measure(u64 done);
  double secondsPerStep() const { return secondsPerStep_; }
  double secondsSinceRestart() const { return watch_.seconds(); }

  void line(Progress progress, std::optional<u64> res64, bool checked, std::string_view remarks) const;
  Pace live(Progress progress) const;  // returns what it shows

 private:
  double speedSinceRestart(u64 done) const;
  std::string text(const Pace& pace) const;

  Log& log;
  const Phase& phase_;
  Stopwatch watch_;
  u64 doneAtRestart_ = 0;
  double secondsPerStep_ = 0;
};

}  // namespace nightjar
