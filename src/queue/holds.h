// The lines that are not offered for now: those that a card cannot run, and those that must wait for a while.
#pragma once

#include <map>
#include <set>
#include <string>

#include "base/log.h"
#include "base/stopwatch.h"
#include "queue/outcome.h"

namespace nightjar {

class Holds {
 public:
  explicit Holds(Log& log) : log_(log) {}

  // Until the line is edited. Without a card, for all of them.
  void passOver(const Task& task, std::string_view why, std::optional<u32> card);

  // For a pause that doubles each time, up to five minutes. The exponent's other lines wait too, since they would use
  // and then delete the same files.
  void postpone(const Task& task, const Error& why);

  void noteFinished(const Task& task);

  bool allows(const Task& task, u32 card) const;

  // Whether so many lines in a row have failed on this card that the next one would probably fail too.
  bool lineAfterLineFails(u32 card) const;

  // Forgets the postponed tasks whose lines have been edited or removed.
  void keepOnly(const std::function<bool(const Task&)>& stillListed);

  // Whether a postponed task is reason enough to keep the program running.
  bool anyWorthWaitingFor() const;
  bool anyPostponed() const { return !postponed_.empty(); }

 private:
  struct Pause {
    Task task;
    std::string why;
    bool endless = false;
    u32 tries = 0;
    Stopwatch age;
  };

  Log& log_;
  std::set<std::pair<std::string, std::optional<u32>>> passedOver_;  // the line, and the card
  std::map<std::optional<u32>, u32> passedOverInARow_;
  std::map<u32, Pause> postponed_;  // by exponent
};

}  // namespace nightjar
