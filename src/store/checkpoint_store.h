// The checkpoints of one phase of one job: several generations, each written atomically and synced.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/log.h"
#include "store/checkpoint_file.h"

namespace nightjar {

// Files are named <folder>/<exponent>-<position>.<extension>. Whatever makes two runs differ, such as B1 or a CERT's
// start value, belongs in the extension. Other programs' files are neither loaded nor touched.
struct CheckpointNames {
  fs::path folder;  // made when needed
  u32 exponent = 0;
  std::string extension;
  OwlHeader header = OwlHeader::none;
  u64 spareBytes = 64 * mebibyte;  // a file may have this much beside 32 residues; a longer one is damaged
};

// Every failure of the disk is an Error with Status::disk.
class CheckpointStore {
 public:
  // `generations` is 0 for the usual number.
  CheckpointStore(Log& log, CheckpointNames names, u32 generations = 0);

  // The newest whole checkpoint below that position, or null. Damaged files are set aside on the way.
  SharedSnapshot load(u64 below);
  SharedSnapshot newest() { return load(~u64{0}); }
  SharedSnapshot loadVerified(u64 below);

  // Also drops old generations, never the newest verified one.
  void save(const Snapshot& state);

  // Throws unless save() has somewhere to write.
  void requireWritable() const;

  // For Outcome::leftovers. Files that were set aside stay for the user to see.
  std::vector<fs::path> files();

 private:
  enum class Kind { verified, unverified, peer, gone };

  fs::path path(u64 position, std::string_view suffix = "") const;
  std::vector<u64> positions(std::string_view suffix = "") const;
  std::vector<fs::path> unfinishedWrites() const;
  SharedSnapshot read(u64 position);
  Kind kindOf(u64 position);
  bool isOwn(u64 position);
  void prune(u64 saved);

  Log& log;
  CheckpointNames names_;
  u32 generations_;

  // These spare reading a file twice.
  std::map<u64, Kind> kinds_;
  std::map<u64, std::weak_ptr<const Snapshot>> loaded_;
};

}  // namespace nightjar
