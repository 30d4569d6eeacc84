// Lines for the user. A Log is safe to call from any thread, and never throws for
// a closed console or a full disk.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace nightjar {

// Where one part of the program sends its lines. `app` owns the console and the file, and hands each part a Log, so
// that the lines of several cards can be told apart. A Log outlives all that were given it.
class Log {
 public:
  virtual ~Log() = default;

  virtual void write(std::string_view line) = 0;

  // On a terminal, this part's text that is rewritten in place. Empty text removes it.
  virtual void showLive(std::string_view /*text*/) {}

  template <class... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }
};

class NoLog : public Log {
 public:
  void write(std::string_view /*line*/) override {}
};

}  // namespace nightjar
