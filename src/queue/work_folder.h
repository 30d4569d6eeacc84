// The shared files of one folder: gpuowl's, PRPLL's numbered ones, and a pool's.
#pragma once

#include <map>
#include <vector>

#include "queue/work_file.h"

namespace nightjar {

struct FolderSettings {
  fs::path folder = ".";
  fs::path pool, results, tmpDir;  // relative to `folder`; empty if not given
  bool smallestFirst = false;
};

// A work file, with the files that go with it.
struct FileSet {
  fs::path work, results, log;
  std::vector<fs::path> additions;  // files that are merged into `work` when they appear
  std::optional<u32> number;        // N of worktodo-N.txt
};

// The queue's own folder.
inline fs::path storeOf(const fs::path& home) { return home / ".nightjar"; }

// All paths are absolute.
class WorkFolder {
 public:
  WorkFolder(const FolderSettings& settings, Log& log);

  void requireWritable() const;

  const fs::path& home() const { return home_; }
  const fs::path& temporary() const { return temporary_; }
  fs::path store() const { return storeOf(home_); }
  fs::path poolWork() const { return pool_.empty() ? pool_ : pool_ / "worktodo.txt"; }
  fs::path proofs() const { return (pool_.empty() ? home_ : pool_) / "proof"; }
  fs::path certStart(u32 exponent) const;

  // Relative to home() if it is inside it.
  fs::path shortened(const fs::path& path) const;
  std::string nameOf(const fs::path& path) const { return fmt::format("{}", shortened(path)); }

  // Numbered files may appear at any time. This looks for them, and says whether the sets have changed.
  bool findFileSets();

  // Never empty. The first has the log for all that belongs to no job.
  const std::vector<FileSet>& fileSets() const { return sets_; }

  // Also the pool's, which names no results file and no log.
  std::vector<FileSet> fileSetsAndPool() const;

  // One object for each path, which lasts as long as this one.
  WorkFile& workFile(const fs::path& path);

 private:
  fs::path home_, pool_, results_, temporary_;
  bool smallestFirst_;
  Log& log_;
  std::string resultsName_ = "results.txt";
  std::vector<FileSet> sets_;
  std::map<fs::path, WorkFile> files_;
};

}  // namespace nightjar
