// How a folder is doing, put together from its work files, checkpoints, results and status record. It changes nothing.
#pragma once

#include "queue/work_folder.h"
#include "status/status_record.h"

namespace nightjar {

struct LineReport {
  std::string file;  // empty for a job from the command line
  std::string line;  // in full form
  std::string asWritten;
  std::optional<u32> device;  // that is running it
  double fractionDone = 0;
  std::optional<double> secondsLeft;  // an estimate; empty while no speed is known for it or for a line above it
};

struct StatusReport {
  fs::path folder;
  bool running = false;
  double time = 0;
  StatusRecord record;            // without jobs, unless running
  std::vector<LineReport> lines;  // in the order in which they start
  std::optional<double> secondsLeft;
  std::vector<std::string> results;  // the latest few, oldest first; each is a JSON object
};

StatusReport reportOn(const FolderSettings& files, StatusRecord record, bool running);

// For a folder in which some other process may be running.
StatusReport reportOn(FolderSettings files);

}  // namespace nightjar
