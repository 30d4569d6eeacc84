// Finds the plans that can run an exponent on a device, cheapest first by the cost model.
#pragma once

#include "ibdwt/plan/cost.h"

namespace nightjar {

struct Demand {
  u32 exponent = 0;
  double headroomBits = 0;
  u32 minWords = 0;

  bool carriesFit(const Plan& plan) const;
  double spareBits(u32 words, NumberType type) const;  // a word, below the limit
  bool isMetBy(const Plan& plan) const;
};

struct RankedPlan {
  Plan plan;
  double seconds = 0;  // a squaring
};

class Planner {
 public:
  explicit Planner(DeviceProfile device, NumberType type = NumberType::fp64);

  NumberType type() const { return type_; }
  const DeviceProfile& device() const { return device_; }
  const std::vector<CostedShape>& columns() const { return columns_; }
  const std::vector<CostedShape>& rows() const { return rows_; }

  // At most `count`, unlike each other in more than the order of their radices. Empty if the device cannot do it.
  std::vector<RankedPlan> best(const Demand& demand, std::size_t count) const;

  // The cheapest plan of the shortest length from `words` up, whatever the round-off.
  std::optional<RankedPlan> ofLength(u32 words) const;

  // No plan with fewer words meets the demand.
  u32 shortestFor(const Demand& demand) const;

  // Chooses the layout for a plan's passes.
  RankedPlan complete(RankedPlan ranked) const;

 private:
  std::vector<RankedPlan> between(double minWords, double maxWords) const;

  DeviceProfile device_;
  NumberType type_;
  std::vector<CostedShape> columns_, rows_;
};

}  // namespace nightjar
