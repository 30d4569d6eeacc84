#include "run/check_schedule.h"

#include <algorithm>

namespace nightjar {
namespace {

double secondsBetweenChecks(double checkSeconds) { return std::max(30.0, 300 * checkSeconds); }

// 1, 2, 5, 10, 20 ...
u64 roundNumberFrom(double least) {
  for (u64 power = 1;; power *= 10) {
    for (const u64 number : {power, 2 * power, 5 * power}) {
      if (static_cast<double>(number) >= least) return number;
    }
  }
}

// Such a job loses nothing by being checked several times on the way.
bool isShortJob(u64 total, double secondsPerStep) { return static_cast<double>(total) * secondsPerStep < 60; }

}  // namespace

u64 steadyCheckStride(u64 total, double secondsPerStep, double checkSeconds) {
  const auto steps = static_cast<double>(total);
  if (isShortJob(total, secondsPerStep)) return roundNumberFrom(steps / 16);
  return roundNumberFrom(std::min(steps, secondsBetweenChecks(checkSeconds) / secondsPerStep));
}

u64 CheckSchedule::next(u64 done, u64 total) const {
  return stride_ == 0 ? total : std::min(nextMultiple(done, stride_), total);
}

bool CheckSchedule::overdue(double secondsSinceCheck) const {
  return secondsSinceCheck > firstSeconds_.value_or(4 * secondsBetweenChecks(checkSeconds_));
}

void CheckSchedule::passed(u64 total, double secondsPerStep, double checkSeconds) {
  checkSeconds_ = checkSeconds;
  firstSeconds_.reset();
  const u64 steady = steadyCheckStride(total, secondsPerStep, checkSeconds);
  // Any closer, and a tiny job would spend its time waiting for the disk.
  stride_ = std::min(10 * stride_, isShortJob(total, secondsPerStep) ? std::max(steady, firstStride_) : steady);
}

}  // namespace nightjar
