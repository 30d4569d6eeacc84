// What becomes of a job's files once its result is written.
#pragma once

#include <vector>

#include "gimps/task.h"
#include "queue/work_folder.h"

namespace nightjar {

// The exponent's own folders, such as 127/proof, 127 and ll-127, go too once they are empty. No other folder does.
// Paths may be relative to the work folder. A failure is only logged: litter is no reason to hold up the queue.
void removeLeftovers(const WorkFolder& folder, const std::vector<fs::path>& files, u32 exponent, Log& log);

// Under -noclean the files stay, and a line with the same work would find its answer in them. So they are noted, and
// moved into a subfolder, reported-<n>, before such a line starts.
void noteAsReported(const WorkFolder& folder, const Task& task, const std::vector<fs::path>& files);
void moveReportedAside(const WorkFolder& folder, const Task& task, Log& log);

}  // namespace nightjar
