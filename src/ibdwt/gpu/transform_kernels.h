// The compiled programs of a plan. Making them touches no queue, so several plans may be built at once.
#pragma once

#include "ibdwt/gpu/prelude.h"

namespace nightjar {

// As in Wanted; one program may serve both.
struct PassPrograms {
  std::shared_ptr<Program> first, others;
};

struct TransformKernels {
  // Without `spectra`, the row kernels but that for squaring may be missing. A batch takes no middle pass.
  TransformKernels(Device& device, const Plan& plan, CarryShape carry, bool spectra = true,
                   Serving serving = Serving::one);

  Plan plan;
  Serving serving;
  GroupLanes columnLanes;
  std::vector<GroupLanes> rowLanes;  // by part
  PassPrograms columns;
  std::vector<PassPrograms> rows;                 // by Plan::rowPrograms()
  std::vector<std::shared_ptr<Program>> middles;  // by part
};

}  // namespace nightjar
