// A long computation as the Runner sees it: something that advances in slices, checks itself and can be written down.
//
// A job knows no file, clock or log. It is constructed from a Snapshot, or from nothing at the start, and is thrown
// away and constructed again whenever the Runner goes back, so it needs no way to undo anything.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/types.h"
#include "engine/engine.h"
#include "math/big.h"

namespace nightjar {

// All that is needed to go on, on any device and at any transform length.
struct Snapshot {
  u64 position = 0;  // orders the checkpoints of one job; 0 is never saved
  u64 res64 = 0;     // for the log
  std::map<std::string, u64> counters;
  std::map<std::string, mpz_class> values;  // not negative

  // The Runner fills in the rest.
  bool verified = false;
  bool finished = false;
  u32 errors = 0;  // failed checks so far
  u32 words = 0;   // the transform length last used, for the result
  double seconds = 0;

  u64 counter(const std::string& name) const { return entry(counters, name); }
  const mpz_class& value(const std::string& name) const { return entry(values, name); }

 private:
  template <class T>
  static const T& entry(const std::map<std::string, T>& entries, const std::string& name) {
    const auto found = entries.find(name);
    if (found == entries.end()) throw Error(Status::disk, "the checkpoint has no entry '{}'", name);
    return found->second;
  }
};

// Residues are large, so a snapshot is shared between threads rather than copied.
using SharedSnapshot = std::shared_ptr<const Snapshot>;

enum class Verdict {
  verified,    // passed every check that this kind of work has; safe to go back to
  unverified,  // good enough to resume from, but a later check may condemn it
  corrupt,
};

struct Check {
  Verdict verdict = Verdict::corrupt;
  Snapshot state;

  // With Verdict::unverified: a slow test of `state` that settles the verdict on a CPU thread while the job goes on.
  // It may outlive the job. Offer it every time: the Runner picks which to run, and always runs the last.
  std::function<bool(const Snapshot&)> audit;
};

struct Progress {
  u64 done = 0;   // in steps of about equal cost, such as iterations; the job is over when done reaches total
  u64 total = 0;  // may shrink, to no less than done
};

// True once the user has waited long enough for the program to stop.
using Hurry = std::function<bool()>;

class Job {
 public:
  virtual ~Job() = default;

  virtual Progress progress() const = 0;

  // Does about `steps` more steps (at least 1, never past the total); exactly that many if steps are iterations. The
  // Runner sizes slices by time. Lengthy set-up belongs here too, a slice at a time, with `done` standing still.
  virtual void advance(u64 steps) = 0;

  // May come after any slice, and must vouch for the very integers in the snapshot. A check that can take seconds
  // polls `hurry` and gives up with Verdict::unverified. The Runner looks at the engine's Health itself.
  virtual Check check(const Hurry& hurry) = 0;

  // The unchecked res64, for progress lines between checks.
  virtual std::optional<u64> peek() { return std::nullopt; }

  // A job that makes its own engines answers for them, as an Engine would.
  virtual Health health() { return {}; }
  virtual u32 words() const { return 0; }
};

}  // namespace nightjar
