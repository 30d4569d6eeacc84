// The tables that depend on the plan alone, laid out as the kernels in cl/pass/ read them.
#pragma once

#include <array>
#include <vector>

#include "ibdwt/tables/lanes.h"
#include "ibdwt/tables/roots.h"

namespace nightjar {

struct Twiddles {
  using Lanes = std::array<u32, 4>;

  std::vector<Lanes> columnLanes, rowLanes;
  Table columns;               // the outer stage's, then the mid stage's
  Table middle;                // by set, band, point and row; empty without a middle pass
  Table rowCommon;             // the factors that all row groups share, set by set
  Table rowOwn;                // each group's own factors, set by set
  std::vector<u32> irregular;  // where the rows lie that are not beside their mirrors
};

Twiddles makeTwiddles(const Plan& plan, const Schedule& columns, const Schedule& rows);

// A little more than all of them take.
u64 twiddleBytes(const Plan& plan);

}  // namespace nightjar
