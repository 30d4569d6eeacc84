// The table of flags, in gpuowl's spelling, and what each does to the Options.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "work/options.h"

namespace nightjar {

using Words = std::vector<std::string>;

// The Options while they are being read.
struct Request {
  Options options;
  std::optional<u32> tfDone;
  std::optional<u32> curves;
  std::optional<u64> sigma;
  bool commandOnThisLine = false;
  std::set<std::string> flagsGiven;

  void note(const std::string& notice);
  void setCommand(Options::Command command, std::optional<Task> task = std::nullopt);

  // Combines the flags that depend on each other. Throws an Error with Status::usage.
  Options settle() const;
};

struct Flag {
  std::string name;    // without a dash
  std::string values;  // as the help shows them
  int least = 0, most = 0;
  std::string help;  // empty for a flag that only a peer needs

  // Throws an Error with Status::usage, to which the caller adds the flag's name.
  std::function<void(Request&, const Words&)> apply;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

const std::vector<FlagGroup>& flagGroups();

}  // namespace nightjar
