// One work file, which belongs to the user as much as to us.
//
// It is changed in place and never replaced, so links, single-file mounts and a shell that holds it open all go on
// seeing the same file. A finished line is overwritten with filler. Text is moved, and the file grown or cut, only
// while no other program writes it; in a long file that is put off, so that a job's cost does not grow with the length.
//
// An edit counts as made once it lies beside the file as .<name>.edit. Whoever next reads the file completes it.
#pragma once

#include <memory>

#include "base/stopwatch.h"
#include "queue/file_lock.h"
#include "queue/work_edit.h"
#include "queue/work_index.h"

namespace nightjar {

// A missing file counts as empty. Every failure is an Error, with Status::busy if it is only a matter of waiting.
class WorkFile {
 public:
  // `name` is for messages.
  WorkFile(fs::path path, std::string name, bool smallestFirst, Log& log);

  const fs::path& path() const { return path_; }
  const std::string& name() const { return name_; }

  // From now on no other instance may claim this file, under any name. Throws if one has.
  void claim();

  // The file as it is now. Cheap if it has not changed.
  const WorkIndex& read();

  // The same as it was last read.
  const WorkIndex& lines() const { return index_; }

  // Takes AutoPrimeNet's lock and reads. It must be held from a plan until that is carried out.
  [[nodiscard]] FileLock lock();

  bool hasRoomFor(u64 bytes) const;  // within the limit on its length

  // `line` is one of lines(). Both may first grow the file by filler.
  WorkEdit planReplacing(std::string_view line, std::string replacement);
  WorkEdit planAppending(std::string_view lines);

  void apply(const WorkEdit& edit);

  // The same for an edit that has been saved as `staged`. If that file is gone, the edit is made.
  void applyStaged(const WorkEdit& edit, const fs::path& staged);

  // Removes the filler, if nobody is writing and it is due or `evenIfNotDue`. Takes the lock itself.
  void sweep(bool evenIfNotDue);

 private:
  FileStamp stampOnDisk() const;
  void refresh();
  void renewClaim();
  bool unendedLineIsWhole() const;
  bool othersHaveFinished() const;
  bool sweepIsDue() const;

  WorkEdit plan(std::size_t offset, const std::string& line, const std::string& replacement);
  WorkEdit planMoving(std::size_t offset, const std::string& line, const std::string& replacement);
  WorkEdit checked(WorkEdit edit);
  void grow(std::size_t bytes);

  void complete(const WorkEdit& edit);
  void redo(const WorkEdit& edit);
  void cutOff(const WorkEdit& edit);
  Error beingWritten() const;

  fs::path path_, editPath_;
  std::string name_;
  Log& log_;
  WorkIndex index_;

  std::optional<FileStamp> stamp_;  // when index_ was read
  bool stampMayLie_ = false;        // it was so fresh that another change could get the same time
  Stopwatch sinceRead_, sinceSweep_;
  fs::file_time_type changedByOthers_;
  std::optional<std::string> firstUnendedLine_;
  std::string wholeUnendedLine_;

  bool cutRefused_ = false;  // the last time, because another program was reading

  bool claims_ = false;
  std::shared_ptr<void> claim_;
};

u64 sizeOrZero(const fs::path& path);                 // 0 for a missing file
fs::file_time_type lastChange(const fs::path& path);  // the earliest time there is, for a missing file

// Whether a file has gone unchanged for that long.
bool isOlderThan(fs::file_time_type changed, double seconds);

}  // namespace nightjar
