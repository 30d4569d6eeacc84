// Works through a queue, one task at a time on the device, while earlier tasks finish on the CPU.
#pragma once

#include "base/error.h"
#include "queue/work_queue.h"
#include "work/context.h"

namespace nightjar {

QueueSettings queueSettings(const Options& options);

// Returns when the queue is empty, or after a signal or -iters. The status is that of a task that had to be passed
// over, if there was one.
Status workThrough(WorkQueue& queue, const Options& options, Background& background, EngineSource& engines,
                   Device* device);

}  // namespace nightjar
