// The order in which ways to square are tried on one back end. It touches no device.
//
// The fastest number type comes first: its plans with the fused carry, then the same plans with the conforming one.
// Then the next type, likewise. A type has three plans: its best two, and one that asks little of the driver.
#pragma once

#include "engine/engine_source.h"
#include "ibdwt/plan/fft_choice.h"
#include "ibdwt/tune/experience.h"

namespace nightjar {

struct Rung {
  Plan plan;
  bool fused = false;
  double seconds = 0;  // a squaring, measured or estimated

  // Its name in Experience::failures. A failure of the conforming carry, which shares most kernels, counts for both.
  // One of an engine that correlates counts only for such engines.
  std::string name(const Needs& needs) const;
  bool hasFailed(const Needs& needs, const Experience& known) const;
};

// What the user asked for with -fft and -engine.
struct PlanWishes {
  std::string fft;
  bool fp64 = true;    // whether FP64 may be used
  bool others = true;  // and the types without it
};

class Ladder {
 public:
  // A plan that spills more is worth replacing by the next, unless it has been timed.
  static constexpr u32 mostSpillBytes = 512;

  // Throws an Error with Status::usage for a bad -fft.
  Ladder(const DeviceProfile& device, const PlanWishes& wishes);

  // These throw an Error if no number type is left, or none has a plan so long.
  Demand demandFor(u32 exponent, const Needs& needs, const Caution& caution);
  RankedPlan favourite(const Demand& demand);  // of the cost model

  bool isTuned(const Demand& demand, const Experience& known) {
    return known.tuned.contains(toText(favourite(demand).plan));
  }

  // The plan that -fft asks for, if it can work.
  std::optional<RankedPlan> requested(const Demand& demand);
  bool hasRequest() const { return choice_.words != 0 || choice_.plan; }

  // Without those that have failed, but for a plan that -fft names. Timed plans must fit in `roomBytes`.
  std::vector<Rung> rungs(const Demand& demand, const Needs& needs, bool mayFuse, const Experience& known,
                          u64 roomBytes);

  const std::vector<Planner>& planners() const { return planners_; }

 private:
  const std::vector<RankedPlan>& modelled(const Demand& demand);
  std::vector<RankedPlan> inOrder(const Demand& demand, const Needs& needs, const Experience& known, u64 roomBytes);
  std::vector<RankedPlan> modest(const Demand& demand, NumberType type);

  DeviceProfile device_;
  FftChoice choice_;
  std::vector<Planner> planners_;  // one for each number type that may be used
  std::map<NumberType, Planner> modestPlanners_;
  std::map<std::tuple<u32, double, u32>, std::vector<RankedPlan>> modelled_;
};

}  // namespace nightjar
