// Reads back the end of a results file. Other programs may write to it too, so a line can hold anything.
#pragma once

#include <string>

#include "base/files.h"
#include "gimps/task.h"

namespace nightjar {

// Enough for the last hundred results or so; the first line may be cut. Empty for a missing file.
std::string recentResults(const fs::path& file);

// Whether one of them closes the assignment of this primality test.
bool closesAssignment(std::string_view results, const Task& task);

}  // namespace nightjar
