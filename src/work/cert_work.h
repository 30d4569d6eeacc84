// Certification of someone else's proof: checked squarings of a start value from the server, reported as a hash.
#pragma once

#include "work/context.h"

namespace nightjar {

// Throws an Error with Status::usage, which passes over this task alone, if the start file is of no use.
Outcome runCert(const Context& context, const Task& task);

}  // namespace nightjar
