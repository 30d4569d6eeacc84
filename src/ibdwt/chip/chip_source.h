// Turns a plan into the program of cl/chip/.
#pragma once

#include "device/device.h"
#include "ibdwt/chip/seating.h"
#include "ibdwt/plan/capacity.h"

namespace nightjar {

Source chipSource(const ChipPlan& plan, const Seating& seating, CarryShape carry);

}  // namespace nightjar
