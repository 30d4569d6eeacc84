// A model of the time of one squaring, good enough to shortlist plans. Its constants were fitted on an H100; on other
// devices only its order matters, and the tuner corrects that.
#pragma once

#include "ibdwt/plan/shapes.h"

namespace nightjar {

double modelSeconds(const Shape& columns, u32 middle, const Shape& rows, const DeviceProfile& device);

}  // namespace nightjar
