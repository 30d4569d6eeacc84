// The pieces that a prelude is made of.
#pragma once

#include <string>

#include "base/types.h"

namespace nightjar {

// A macro for each, in the place of any earlier one.
std::string define(std::initializer_list<std::pair<const char*, u64>> constants);

// Embedded files, for where constants must stand between them.
std::string include(std::initializer_list<const char*> files);

// OpenCL C has no namespaces, so this appends "_<part>" to every function, type, table and enumerator that `text`
// declares at the start of a line. Several parts' files can then stand in one program, each written as if alone.
std::string scopedToPart(const std::string& text, std::size_t part);

// PARTS, and EACH_PART(apply), which gives `apply` the number of each part in turn.
std::string defineParts(std::size_t count);

}  // namespace nightjar
