// One change to a work file, and its form on disk.
#pragma once

#include <string>

#include "base/files.h"

namespace nightjar {

// It overwrites bytes with as many others. So it can be repeated after a crash, and cannot harm what a shell appends.
struct WorkEdit {
  u64 offset = 0;
  std::string before, after;

  // What it means, for when someone has rewritten the file and the offset is void: `replacement` takes the place of
  // `line`. Without a line it is appended. With neither, the edit only moves filler to the end.
  std::string line, replacement;

  std::size_t spareBytes = 0;  // in memory only: the filler that ends `after` and the file, and can be cut off

  // Whether these bytes, read at `offset`, are `before`, `after` or any mixture that a power cut can leave.
  bool appliesTo(std::string_view bytes) const;
};

void saveWorkEdit(const fs::path& path, const WorkEdit& edit);
WorkEdit loadWorkEdit(const fs::path& path);  // throws an Error with Status::disk for a damaged one

}  // namespace nightjar
