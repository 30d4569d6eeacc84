// The launch pools of one card, which all its workers share: which jobs go into one, and which of them together.
#pragma once

#include "ibdwt/batch/pooled_engine.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

// For any thread.
class LaunchPools {
 public:
  struct Applicant {
    const DeviceProfile& device;
    LaunchPool::OpenDevice open;  // another queue on that device
    u32 jobs = 1;                 // that run on the card at once
    Demand demand;
    Needs needs;
    RankedPlan plan;  // for a new pool, with the seconds of one residue's squaring
    u64 availableBytes = 0;
  };

  // How many of so many jobs should share their launches. 1 if they are better off each with its own.
  static u32 seatsFor(u32 words, u32 jobs, const DeviceProfile& device);

  // Null if the job is better off alone, or once any pool has failed. The engine has not been tested.
  std::unique_ptr<PooledEngine> join(const Applicant& applicant);

  // No more jobs go into pools.
  void close();

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<LaunchPool>> pools_;
  bool closed_ = false;
};

}  // namespace nightjar
