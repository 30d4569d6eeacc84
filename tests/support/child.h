// A child process for tests of signals, crashes and exit statuses.
#pragma once

#include <chrono>
#include <thread>

#include "base/system/system.h"
#include "support/system/system.h"

namespace nightjar {

class Child : public Process {
 public:
  using Process::Process;
  ~Child() {
    kill();
    wait();
  }

  // False if the child ends, or minutes pass, before the condition holds.
  bool waitUntil(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 20'000 && running(); ++tries) {
      if (condition()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
  }
};

// Code of a test that runs in a child. Windows cannot fork, so the test program is started again, and finds the role by
// its name. Define one at namespace scope.
class Role {
 public:
  using Body = int (*)(const Arguments&);  // returns the exit status

  static constexpr std::string_view flag = "--role";
  static std::map<std::string, Body>& bodies() {
    static std::map<std::string, Body> all;
    return all;
  }

  Role(const char* name, Body body) : name_(name) { bodies().emplace(name, body); }

  Child start(Arguments arguments, const Launch& launch = {}) const {
    arguments.insert(arguments.begin(), {std::string(flag), name_});
    return {programFile(), arguments, launch};
  }

 private:
  const char* name_;
};

}  // namespace nightjar
