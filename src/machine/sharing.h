// How many tests of one size a card should run at once.
//
// One small test leaves a card idle between its launches, and a second fills the gaps. Larger ones push each other out
// of the cache. Where the one turns into the other depends on the card, so it is measured.
#pragma once

#include "machine/machine.h"

namespace nightjar {

constexpr u32 mostAutomaticWorkers = 8;

struct Sharing {
  u32 workers = 1;
  double secondsAlone = 0;  // of an iteration, with one test
  double seconds = 0;       // the same for the whole card, with `workers` tests
};

// The whole card's seconds an iteration, with that many tests at once. Throws Status::memory if they do not fit.
using TimeTests = std::function<double(u32 tests)>;

// Tries more and more tests until that loses, or has twice in a row not paid: launches are shared only from four tests
// on. Sharing must gain a tenth to be chosen.
Sharing chooseSharing(const TimeTests& time);

// The same with real tests, for a second or a few. `session(n)` opens the nth on an otherwise idle card.
Sharing measureSharing(const std::function<Session&(u32 n)>& session, u32 exponent, u64 operations, const Stop& stop);

}  // namespace nightjar
