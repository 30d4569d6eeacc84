#include "math/pm1/coverage.h"

#include <algorithm>

#include "math/pm1/wheel.h"

namespace nightjar {

Range Coverage::nextLeg(u64 b2) const {
  if (inLeg()) return {owed.from(), owed.to()};
  return {done, std::min({b2, done + legWidth, swept.empty() ? b2 : swept.from})};
}

void Coverage::openLeg(u64 b2) {
  if (!inLeg()) owed = OddSet::ofPrimes(done, nextLeg(b2).to);
}

Range Coverage::nextSweep(u64 b2, u32 d) const {
  if (swept.empty()) return {std::max(done, b2 / relocator(d)), b2};
  if (d % sweptTimes != 0 && swept.from <= b2 / sweptTimes) return {swept.to, b2};
  return {done, std::min(b2, swept.from)};
}

void Coverage::markSwept(Range range, u32 d) {
  if (range.from <= done) return markDone(range.to);
  if (swept.empty()) {
    swept.from = range.from;
    sweptTimes = relocator(d);
  }
  swept.to = range.to;
  if (swept.to / sweptTimes >= swept.from) markDone(swept.to);  // it holds a multiple of every smaller prime
}

void Coverage::markDone(u64 to) {
  done = std::max(done, to);
  if (done >= swept.from) {
    done = std::max(done, swept.to);
    swept = {};
  }
  if (!inLeg()) owed = {};
}

}  // namespace nightjar
