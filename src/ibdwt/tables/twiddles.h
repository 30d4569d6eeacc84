// The tables that depend on the plan alone, laid out as the kernels in cl/pass/ read them.
#pragma once

#include "ibdwt/plan/plan.h"
#include "ibdwt/tables/lanes.h"
#include "ibdwt/tables/roots.h"

namespace nightjar {

using PackedLanes = std::array<u32, maxStages>;  // the Lanes of cl/fft/stages.cl

struct ColumnTables {
  std::vector<PackedLanes> lanes;
  Table twiddles;  // stage by stage, for whole elements
};

// For one part.
struct RowTables {
  std::vector<PackedLanes> lanes;
  Table middle;                // by set, band, point and row; empty without a middle pass
  Table common;                // the factors that all row groups share, set by set
  Table own;                   // each group's own factors, set by set
  std::vector<u32> irregular;  // the rows that do not lie beside their mirrors
};

ColumnTables makeColumnTables(const Plan& plan, const GroupLanes& columns);
RowTables makeRowTables(const Plan& plan, const Part& part, const GroupLanes& columns, const GroupLanes& rows);

// A little more than all of them take.
u64 twiddleBytes(const Plan& plan);

}  // namespace nightjar
