// When a phase is checked. Checks start early, so that a bad card or plan shows at once, and then thin out, on round
// numbers, until they take a three-hundredth of the time.
#pragma once

#include "algo/job.h"

namespace nightjar {

// The steps between checks once a run has settled.
u64 steadyCheckStride(u64 total, double secondsPerStep, double checkSeconds);

constexpr u64 nextMultiple(u64 after, u64 stride) { return (after / stride + 1) * stride; }

class CheckSchedule {
 public:
  // With a stride of 0 only the end and overdue() call for a check.
  explicit CheckSchedule(u64 firstStride, std::optional<double> firstSeconds = std::nullopt)
      : firstStride_(firstStride), stride_(firstStride), firstSeconds_(firstSeconds) {}

  u64 next(u64 done, u64 total) const;

  // For phases whose steps turn out slower than they were, and for the first check once its seconds are up.
  bool overdue(double secondsSinceCheck) const;

  void passed(u64 total, double secondsPerStep, double checkSeconds);
  double checkSeconds() const { return checkSeconds_; }

 private:
  u64 firstStride_;
  u64 stride_;
  std::optional<double> firstSeconds_;  // until the first check
  double checkSeconds_ = 0;
};

}  // namespace nightjar
