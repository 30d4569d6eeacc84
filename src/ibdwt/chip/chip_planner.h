// Finds the group that best holds whole residues of an exponent on a device, by a model of its time.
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
  u32 fillingLanes(u32 units) const { return units * resident * plan.residues; }
  double secondsFor(u32 lanes, u32 units) const {
    return seconds * static_cast<double>(ceilDiv(lanes, fillingLanes(units)));
  }
};

// For a full device, and with the headroom for sums, whatever the demand's. Nothing if no group can hold a residue.
std::optional<ChipChoice> bestChipPlan(Demand demand, NumberType type, const DeviceProfile& device);

}  // namespace nightjar
