// Merges the files that bring new lines, such as worktodo.add, into their work files.
#pragma once

#include <functional>

#include "queue/journal.h"
#include "queue/obstacles.h"

namespace nightjar {

class Additions {
 public:
  // `deliver` carries out the journal's promises.
  Additions(WorkFolder& folder, Journal& journal, std::function<void()> deliver, Log& log)
      : folder_(folder), journal_(journal), deliver_(std::move(deliver)), log_(log) {}

  // Without `merging` it only clears stale locks, on which AutoPrimeNet would wait for ever.
  void poll(bool merging);

  // Both speak of the last poll().
  bool anyWillCome() const { return anyUnfinished_ || obstacles_.anyWillPass(); }
  void throwIfAnyIsStuck() const { obstacles_.throwIfAnyLasts(); }

 private:
  void merge(const fs::path& addition, const fs::path& work);

  WorkFolder& folder_;
  Journal& journal_;
  std::function<void()> deliver_;
  Log& log_;
  Obstacles obstacles_{log_};
  bool anyUnfinished_ = false;
};

}  // namespace nightjar
