// Like ContainsRegex, which on Windows knows neither [classes] nor (groups).
#pragma once

#include <gmock/gmock.h>

#include <regex>

namespace nightjar {

MATCHER_P(HasPattern, pattern, "") { return std::regex_search(std::string(arg), std::regex(pattern)); }

}  // namespace nightjar
