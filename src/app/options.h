// Reads the Options from the configuration files and the command line.
#pragma once

#include <string>
#include <vector>

#include "work/options.h"

namespace nightjar {

// `arguments` is the command line without the program's name. Throws an Error with Status::usage.
Options readOptions(const std::vector<std::string>& arguments);

std::string helpText();

}  // namespace nightjar
