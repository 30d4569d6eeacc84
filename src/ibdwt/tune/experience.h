// What has been learnt about one card and driver, remembered from run to run in a JSON file that all instances share.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/log.h"
#include "base/paths.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

struct Experience {
  std::optional<Rates> rates;
  std::vector<RankedPlan> timed;  // the fastest first
  double slowness = 1;            // measured time over modelled time; 1 until something is timed

  // Plans are named by their text.
  std::set<std::string> tuned;                  // the model's favourite of each search that was completed
  std::map<std::string, u32> spills;            // bytes a thread, of plans that spill badly
  std::map<std::string, std::string> failures;  // what failed, and why

  std::optional<double> secondsOf(const Plan& plan) const;
  void addTiming(const RankedPlan& timing);
};

// The file is only a cache: a missing or damaged one is empty, and with an empty path or one that cannot be written
// things are remembered until the program ends.
class ExperienceFile {
 public:
  ExperienceFile(fs::path file, const Capabilities& device, Log& log);

  const Experience& operator*() const { return known_; }
  const Experience* operator->() const { return &known_; }

  // Takes in what other instances have learnt since.
  void reload();

  // Reloads, changes and saves, while other instances wait. So `change` must take no more than a few seconds.
  void update(const std::function<void(Experience&)>& change);

 private:
  void giveUpFile(std::string_view reason);

  fs::path file_;
  DeviceProfile device_;
  std::string key_;
  Log& log;
  Experience known_;
};

}  // namespace nightjar
