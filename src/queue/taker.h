// Who asks the queue for a task, and what it can use.
#pragma once

#include <functional>
#include <vector>

#include "gimps/task.h"

namespace nightjar {

struct Taker {
  u32 card = 0, cards = 1;  // with as many numbered files as cards, card N prefers worktodo-N.txt

  // The exponents whose P-1 this card has ended but for the GCD. If a test is to follow one, no later test is given,
  // so that the card stays free for it.
  std::vector<u32> awaited;

  // Asked about the next line. If it says no, nothing is given, so that small jobs cannot keep a large one waiting.
  std::function<bool(const Task&)> hasRoomFor = [](const Task&) { return true; };

  // Lines that it refuses are skipped.
  std::function<bool(const Task&)> wants = [](const Task&) { return true; };
};

}  // namespace nightjar
