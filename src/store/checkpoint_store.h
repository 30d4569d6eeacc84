// The checkpoints of one phase of one job: several generations, each written atomically and synced.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/log.h"
#include "store/checkpoint_file.h"

namespace nightjar {

class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;

  // The newest whole checkpoint below that position, or null. Damaged files are set aside on the way.
  virtual SharedSnapshot load(u64 below) = 0;
  SharedSnapshot newest() { return load(~u64{0}); }

  // Also drops old generations, never the newest verified one. Throws an Error with Status::disk.
  virtual void save(const Snapshot& state) = 0;

  // Throws an Error with Status::disk unless save() has somewhere to write.
  virtual void requireWritable() = 0;

  // For Outcome::leftovers. Files that were set aside stay for the user to see.
  virtual std::vector<std::filesystem::path> files() = 0;
};

// Files are named <folder>/<exponent>-<position>.<extension>. Whatever makes two runs differ, such as B1 or a CERT's
// start value, belongs in the extension. Other programs' files are neither loaded nor touched.
struct CheckpointNames {
  std::filesystem::path folder;  // made when needed
  u32 exponent = 0;
  std::string extension;
  OwlHeader header = OwlHeader::none;
};

// `generations` is 0 for the usual number.
std::shared_ptr<CheckpointStore> openCheckpoints(Log& log, CheckpointNames names, u32 generations);

}  // namespace nightjar
