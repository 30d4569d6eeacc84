// What stands in the way of a step that is tried again and again. Each trouble is logged when it begins, however often
// it is met after that.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/log.h"

namespace nightjar {

class Troubles {
 public:
  void newRound() {
    earlier_.clear();
    for (const Error& error : std::exchange(current_, {})) earlier_.insert(error.what());
  }

  void add(const Error& error) {
    if (earlier_.insert(error.what()).second) logLine(error.what());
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
  static bool willPass(const Error& error) { return error.status() == Status::busy; }

  std::vector<Error> current_;
  std::set<std::string> earlier_;
};

}  // namespace nightjar
