// A request to save and stop, which long loops poll. `app` owns the one that signals set, and hands it down.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace nightjar {

// Thrown after a signal or -iters, once all that is worth keeping is on disk. Kinds of work let it pass.
struct Stopped {};

class Stop {
 public:
  // It also counts as requested whenever `parent` does, so one card can be stopped alone or with all the others.
  constexpr explicit Stop(const Stop* parent = nullptr) : parent_(parent) {}

  void request() { requested_ = true; }  // safe in a signal handler
  bool requested() const { return requested_ || (parent_ != nullptr && parent_->requested()); }

  // Returns false, early, if a stop is requested.
  bool sleep(std::chrono::milliseconds time) const {
    constexpr std::chrono::milliseconds step{50};
    for (; time.count() > 0 && !requested(); time -= step) std::this_thread::sleep_for(std::min(time, step));
    return !requested();
  }

 private:
  const Stop* parent_;
  std::atomic<bool> requested_ = false;
};

}  // namespace nightjar
