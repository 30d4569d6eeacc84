// The plans that have been timed on a device, remembered from run to run in a JSON file.
#pragma once

#include <filesystem>

#include "base/log.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

class Timings {
 public:
  // The file is only a cache: a missing or damaged one is empty, and an empty path keeps nothing.
  Timings(std::filesystem::path file, const Capabilities& device);

  const std::vector<RankedPlan>& fastestFirst() const { return plans_; }
  std::optional<double> secondsOf(const Plan& plan) const;
  void add(const RankedPlan& timed);

  // Measured time over modelled time, on this device; 1 until something is timed.
  double slowness() const { return slowness_; }
  void setSlowness(double slowness) { slowness_ = slowness; }

  void save(Log& log) const;

 private:
  std::filesystem::path file_;
  std::string key_;
  std::vector<RankedPlan> plans_;
  double slowness_ = 1;
};

}  // namespace nightjar
