// A change to the shared files that has been promised but may not have been made yet, and its form on disk.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace nightjar {

struct JournalEntry {
  enum class Kind {
    result,  // append `lines` to `results`, then remove `line` from `work` or replace it by `rest`
    add,     // append the file `source`, which has been renamed out of the way, to `work`
    claim,   // remove `line` from the pool's work file, `source`; then become a `move`
    move,    // append `line` to `work`
  };

  Kind kind = Kind::result;
  std::string id;  // its file's name: a serial number, and a random part that no other instance has
  u32 exponent = 0;

  // Relative to the instance's folder where they are inside it, so that the folder can be moved.
  fs::path work, results, source;
  std::vector<fs::path> leftovers;  // to delete
  std::vector<fs::path> kept;       // to note as reported, under -noclean
  std::vector<fs::path> cancelIn;   // the work files whose tests of this exponent `factor` has made pointless

  std::string line, rest, factor;
  bool withoutAid = false;  // `lines` do not take the AID that `line` has by then
  std::vector<std::string> lines;

  std::optional<u64> resultsSize;  // before the first try at appending; `lines` is final from then on
  bool staged = false;             // the edit of the work file, or of the pool's, has been saved beside it
  u64 addedFrom = 0;               // the part of `source` that is being appended; the bytes before it have been
  std::optional<u64> addedTo;

  bool stored = false;  // in memory only: the entry has reached the disk
};

// On disk an entry is called a ticket.
void saveJournalEntry(const fs::path& path, const JournalEntry& entry);

// Throws an Error with Status::disk that tells the user what to do with a damaged one.
JournalEntry loadJournalEntry(const fs::path& path);

}  // namespace nightjar
