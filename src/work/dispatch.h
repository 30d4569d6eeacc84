// Sends each Task to its kind of work.
#pragma once

#include "work/context.h"

namespace nightjar {

// Lets Stopped pass. What else is thrown, here or by the future, decides what becomes of the line:
//   Postponed                  it is tried again later, however long that takes
//   Status::disk               it is tried again later, but does not keep an idle program running for long
//   Status::usage or ::memory  it is passed over
//   any other Error            the card is dropped
PendingOutcome runTask(const Context& context, const Task& task);

}  // namespace nightjar
