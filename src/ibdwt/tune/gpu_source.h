// Engines on one back end of a card: tunes if the job repays it, and goes down the ladder until a rung passes its test.
#pragma once

#include "base/run_alone.h"
#include "ibdwt/batch/launch_pools.h"
#include "ibdwt/tune/tuner.h"

namespace nightjar {

struct BatchOffer;

// The other jobs of this process on a card.
struct Company {
  LaunchPools& pools;
  LaunchPool::OpenDevice open;  // one more queue on this back end
  u32 jobs = 1;                 // with this one
};

class GpuEngineSource : public EngineSource {
 public:
  // Plans by the rates in the bench's experience, if it has any. Throws an Error with Status::usage for a bad -fft.
  GpuEngineSource(const Workbench& bench, const PlanWishes& wishes, RunAlone alone);

  // These throw an Error with Status::kernelBuild or Status::hardware once no rung is left, or the device is lost.
  Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) override;
  std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override;
  BatchEstimate estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override;
  std::unique_ptr<BatchEngine> createBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override;

  // An engine that shares its launches with those of other jobs, and has passed its test. Null if that would gain
  // nothing, or does not work.
  std::unique_ptr<Engine> createPooled(u32 exponent, const Needs& needs, const Caution& caution,
                                       const Company& company);

  // The long search of -tune. Logs the winner; throws Stopped, or an Error with Status::failed if there is none.
  void tune(u32 exponent);

  // Of the engine that was made last.
  const std::string& lastRung() const { return lastRung_; }

 private:
  std::vector<Rung> rungs(const Demand& demand, const Needs& needs, const Caution& caution, bool required = true);
  std::vector<BatchOffer> batchOffers(u32 exponent, const BatchNeeds& needs, const Caution& caution);  // best first
  void tuneIfRepaid(const Demand& demand, double jobSeconds);
  Trial build(const Rung& rung, const Demand& demand, const Needs& needs);

  Workbench bench_;
  DeviceProfile device_;
  Ladder ladder_;
  RunAlone alone_;
  std::set<u32> searched_;  // exponents: a search that came to nothing is not repeated for each engine of a job
  std::string lastRung_;
};

}  // namespace nightjar
