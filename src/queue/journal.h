// Makes each change to the work and results files exactly once, across crashes, foreign locks and full disks.
//
// A change is first stored as a ticket, and every step can be repeated until the ticket is deleted. Two steps must
// tell whether they have happened already. An append looks for its text beyond the size that the ticket recorded. A
// rewrite stages the new file, notes that in the ticket and renames it: once noted and gone, it has been renamed.
#pragma once

#include <functional>
#include <list>

#include "base/error.h"
#include "queue/journal_entry.h"

namespace nightjar {

// The text of a work file; empty if there is none.
std::string readWorkFile(const fs::path& path);

fs::path relativeIfInside(const fs::path& path, const fs::path& folder);

class Journal {
 public:
  // Loads the tickets in `store`. `home` is the instance's folder; all paths given to the journal are absolute.
  Journal(fs::path home, fs::path store);

  // These three only promise; deliver() does the rest. The last two throw if they cannot, and then change nothing.
  void promiseResult(JournalEntry ticket);
  void promiseMerge(const fs::path& addFile, const fs::path& work);
  // `choose` gets the pool's text, under its lock, and returns one of its lines, or an empty view.
  void promiseMove(const fs::path& pool, const fs::path& work,
                   const std::function<std::string_view(std::string_view)>& choose);

  // Carries out all that it can, and returns what held up the others.
  std::vector<Error> deliver();

  const std::list<JournalEntry>& tickets() const { return tickets_; }

 private:
  JournalEntry& open(JournalEntry ticket);
  void save(JournalEntry& ticket);
  fs::path pathOf(const JournalEntry& ticket) const { return store_ / (ticket.id + ".ticket"); }

  void carryOut(JournalEntry& ticket);
  void deliverResult(JournalEntry& ticket);
  void deliverLines(JournalEntry& ticket, std::string_view lines);
  bool settleClaim(JournalEntry& ticket);
  void removeLeftovers(JournalEntry& ticket);
  void freeRest(JournalEntry& ticket);

  fs::path home_, store_;
  std::list<JournalEntry> tickets_;  // oldest first
};

}  // namespace nightjar
