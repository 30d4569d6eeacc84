// Chooses the line that a card runs next, from the folder's work files or else from a pool's, and knows which are out.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "queue/holds.h"
#include "queue/journal.h"
#include "queue/obstacles.h"
#include "queue/taker.h"

namespace nightjar {

// WorkQueue describes the calls that it passes on.
class Dealer {
 public:
  // With a `commandFile`, that is served instead of all others. `deliver` carries out the journal's promises.
  Dealer(WorkFolder& folder, Journal& journal, std::function<void()> deliver, fs::path commandFile, Log& log);

  std::optional<Task> take(const Taker& taker);
  u32 countWaiting(const std::function<bool(const Task&)>& counts, u32 most);

  // For a task that is out.
  const FileSet& sourceOf(const Task& task) const { return out_.at(task.exponent); }
  std::vector<mpz_class> knownFactorsNow(const Task& task);
  Holds& giveBack(const Task& task);

  // After a take() that gave nothing: whether a later one may, though no line is added.
  bool isHeldUp();

  bool anyPostponed() const { return holds_.anyPostponed(); }
  void throwIfAFileIsUnreadable() const { reading_.throwIfAnyLasts(); }

 private:
  // One call of take().
  struct Search {
    const Taker& taker;
    bool testIsAwaited = false;
    bool noRoom = false;
  };

  bool servesFolder() const { return commandFile_.empty(); }
  std::vector<FileSet> ownFileSets() const;
  std::vector<FileSet> fileSetsInTurn(const Taker& taker) const;

  std::optional<Task> takeFromFiles(Search& search);
  std::optional<Task> takeFrom(const FileSet& files, Search& search);
  bool refill(const FileSet& files, Search& search);
  const WorkIndex& read(WorkFile& file);

  std::optional<FoundLine> pick(const WorkIndex& lines, Search& search);
  std::optional<Task> promisedRest(const FileSet& files, Search& search);
  bool canStart(const Task& task, Search& search);
  const JournalEntry* promised(u32 exponent) const;
  bool isListed(const Task& task);

  void logOnce(const std::string& message);

  WorkFolder& folder_;
  Journal& journal_;
  std::function<void()> deliver_;
  fs::path commandFile_;
  Log& log_;
  Holds holds_{log_};
  Obstacles reading_{log_};
  std::map<u32, FileSet> out_;  // the exponents being worked on, and where each came from
  std::set<std::string> logged_;
};

}  // namespace nightjar
