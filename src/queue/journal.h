// Makes each change to the work and results files exactly once, across crashes, foreign locks and full disks.
//
// A change is first stored as an entry, and every step can be repeated until the entry is deleted. Two steps must
// tell whether they have happened already. An append looks for its text beyond the size that the entry recorded. An
// edit of a work file is staged beside it, noted in the entry and then renamed: once noted and gone, it is made.
#pragma once

#include <functional>
#include <list>

#include "base/error.h"
#include "queue/journal_entry.h"
#include "queue/work_folder.h"

namespace nightjar {

class Journal {
 public:
  // Loads the entries in the folder's store. All paths given to the journal are absolute.
  Journal(WorkFolder& folder, Log& log);

  // These three only promise; deliver() does the rest. The last two throw if they cannot, and then change nothing.
  void promiseResult(JournalEntry entry);
  void promiseMerge(const fs::path& addFile, const fs::path& work);
  // `choose` gets the pool's lines, under its lock, and returns the one to move, if any.
  void promiseMove(const fs::path& work, const std::function<std::optional<FoundLine>(const WorkIndex&)>& choose);

  // Carries out all that it can, and returns what held up the others.
  std::vector<Error> deliver();

  const std::list<JournalEntry>& entries() const { return entries_; }

 private:
  JournalEntry& open(JournalEntry entry);
  void save(JournalEntry& entry);
  fs::path pathOf(const JournalEntry& entry) const { return folder_.store() / (entry.id + ".ticket"); }
  WorkFile& workFile(const fs::path& path) { return folder_.workFile(folder_.home() / path); }

  void carryOut(JournalEntry& entry);
  void deliverResult(JournalEntry& entry);
  void cancelTests(const JournalEntry& entry, WorkFile& file);
  void deliverAddition(JournalEntry& entry);
  void deliverLines(JournalEntry& entry, std::string_view lines);
  bool settleClaim(JournalEntry& entry);
  void freeRest(JournalEntry& entry);

  WorkFolder& folder_;
  Log& log_;
  std::list<JournalEntry> entries_;  // oldest first
};

}  // namespace nightjar
