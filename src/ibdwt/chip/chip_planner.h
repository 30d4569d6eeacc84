// Finds the groups that can hold whole residues of an exponent on a device, cheapest first by a model.
#pragma once

#include "ibdwt/chip/chip_plan.h"
#include "ibdwt/plan/planner.h"

namespace nightjar {

constexpr double sumHeadroomBits = 0.5;  // a word: each factor may be a sum of two residues

struct ChipChoice {
  ChipPlan plan;
  u32 resident = 1;    // groups that share a compute unit
  double seconds = 0;  // in which they all do a product

  double secondsOfUnit() const { return seconds / resident / plan.residues; }  // for one residue
};

// With the cap on registers that suits it. Nothing if it does not fit.
std::optional<ChipChoice> fitToDevice(ChipPlan plan, const DeviceProfile& device);

// With the headroom for sums, whatever the demand's. Nothing if no group can hold a residue.
std::optional<ChipChoice> bestChipPlan(Demand demand, NumberType type, const DeviceProfile& device);

}  // namespace nightjar
