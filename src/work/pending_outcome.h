// What a kind of work gives back. Work that ends on the CPU returns before its outcome is ready: the next task starts
// at once, and the line and the checkpoints stay until it is. It can be dropped without waiting.
#pragma once

#include <chrono>
#include <functional>
#include <future>

#include "queue/outcome.h"

namespace nightjar {

class PendingOutcome {
 public:
  explicit PendingOutcome(Outcome ready) : conclude_([ready = std::move(ready)] { return ready; }) {}

  // `conclude` is given the value, on the thread that calls get(), and so may log and write files.
  template <class Value, class Conclude>
  PendingOutcome(std::shared_future<Value> computation, Conclude conclude)
      : wait_([computation](std::chrono::milliseconds time) { return computation.wait_for(time); }),
        conclude_([computation, conclude = std::move(conclude)] { return conclude(computation.get()); }) {}

  // As for a std::future.
  std::future_status wait_for(std::chrono::milliseconds time) const {
    return wait_ ? wait_(time) : std::future_status::ready;
  }
  Outcome get() const { return conclude_(); }

 private:
  std::function<std::future_status(std::chrono::milliseconds)> wait_;
  std::function<Outcome()> conclude_;
};

}  // namespace nightjar
