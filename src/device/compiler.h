// From a Source to a program, through the cache of compiled kernels.
#pragma once

#include "device/driver.h"

namespace nightjar {

// The text that the driver compiles.
std::string assemble(const Source& source, const std::string& portFile, const Capabilities& device);

// Those of an OpenCL compiler.
std::string openclOptions(const Capabilities& device, u32 maxRegisters);

// A cache that is missing, damaged or unwritable costs only time. An empty `directory` means no cache.
std::unique_ptr<Program> compileCached(Driver& driver, const Source& source, const std::filesystem::path& directory);

}  // namespace nightjar
