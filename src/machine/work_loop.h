// Keeps every card of a machine busy with the lines of one queue.
#pragma once

#include "machine/machine.h"
#include "queue/work_queue.h"

namespace nightjar {

QueueSettings queueSettings(const Options& options);

// Returns when the queue is empty, or after a request to stop, -stopAfter or -iters. The status is that of a line that
// had to be left or a card that had to be dropped, if there was one. Throws the failure of the last card.
Status workThrough(WorkQueue& queue, const Machine& machine);

// Gives a -stopAfter to the instance that runs in the folder, if there is one.
bool tellRunningInstance(const WorkFolder& folder, const StopAfter& request);

}  // namespace nightjar
