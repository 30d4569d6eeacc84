// Each maker's compiler, run without its card.
#pragma once

#include <map>

#include "base/paths.h"
#include "ibdwt/plan/device_profile.h"

namespace nightjar {

struct CompiledKernel {
  u32 registers = 0;
  u32 spillBytes = 0;  // of a thread
  u32 waveSize = 0;
};

// By name. What a compiler wrote is kept in `folder`, and is used again for the same text. Throws a BuildFailure.
std::map<std::string, CompiledKernel> compileOffline(const DeviceProfile& card, const Source& source,
                                                     const fs::path& folder);

}  // namespace nightjar
