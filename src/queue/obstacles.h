// What stands in the way of a step that is tried again and again. Each obstacle is logged when it begins, however often
// it is met after that.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/stopwatch.h"

namespace nightjar {

class Obstacles {
 public:
  explicit Obstacles(Log& log) : log_(log) {}

  void newRound() {
    earlier_.clear();
    for (const Error& error : std::exchange(current_, {})) earlier_.insert(error.what());
  }

  // A wait for another program comes and goes by the second while a script writes, so it is told only once a minute.
  void add(const Error& error) {
    if (sinceWaitsTold_.seconds() > 60) {
      waitsTold_.clear();
      sinceWaitsTold_ = {};
    }
    const bool begins = earlier_.insert(error.what()).second;
    if (begins && (!willPass(error) || waitsTold_.insert(error.what()).second)) log_.write(error.what());
    current_.push_back(error);
  }

  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      add(error);
    }
  }

  bool any() const { return !current_.empty(); }
  bool anyWillPass() const { return std::ranges::any_of(current_, willPass); }

  void throwIfAnyLasts() const {
    const auto lasting = std::ranges::find_if_not(current_, willPass);
    if (lasting != current_.end()) throw Error(*lasting);
  }

 private:
  static bool willPass(const Error& error) { return error.status() == Status::busy || error.fileIsHeld(); }

  Log& log_;
  std::vector<Error> current_;
  std::set<std::string> earlier_, waitsTold_;
  Stopwatch sinceWaitsTold_;
};

}  // namespace nightjar
