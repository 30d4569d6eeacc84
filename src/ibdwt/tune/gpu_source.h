// Engines on a device: picks a plan, tunes if the job repays it, builds the kernels and tests them.
#pragma once

#include <functional>
#include <map>

#include "engine/gmp_engine.h"
#include "ibdwt/plan/fft_choice.h"
#include "ibdwt/tune/tuner.h"

namespace nightjar {

struct GpuOptions {
  std::string fft;  // the text of -fft
  std::filesystem::path tuningFile;
  bool fp64 = true, exact = true;  // the number types that -engine allows
  // Runs `timing` while nothing else of this process uses the card.
  std::function<void(const std::function<void()>& timing)> alone = [](const auto& timing) { timing(); };
};

class GpuEngineSource : public EngineSource {
 public:
  static constexpr u32 smallestExponent = 10000;  // below it GMP does the work

  // Throws an Error with Status::usage for a bad -fft.
  GpuEngineSource(Device& device, const GpuOptions& options, Log& log, const Stop& stop);

  Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) override;
  std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override;

  // The long search of -tune. Logs the winner.
  void tune(u32 exponent);

 private:
  Demand demandFor(u32 exponent, const Needs& needs, const Caution& caution);
  std::optional<RankedPlan> requested(const Demand& demand);
  const std::vector<RankedPlan>& candidates(const Demand& demand);
  RankedPlan modelled(const Demand& demand);
  void tuneFor(const Demand& demand, TuningEffort effort, bool compareKinds);
  bool giveUpIntegers();
  const Planner* plannerOf(NumberType type) const;
  RankedPlan choose(const Demand& demand, const Needs& needs);
  std::unique_ptr<Engine> build(const Plan& plan, const Demand& demand, const Needs& needs, bool fused);

  Device& device_;
  Log& log;
  const Stop& stop_;
  std::function<void(const std::function<void()>&)> alone_;
  FftChoice choice_;
  std::vector<Planner> planners_;  // one for each number type that may be used
  Timings timings_;
  GmpEngineSource gmp_;
  std::map<std::tuple<u32, double, u32>, std::vector<RankedPlan>> candidates_;
};

}  // namespace nightjar
