// What the work loop is given by the program around it: the cards, the log and the request to stop.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/background.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/run_alone.h"
#include "base/stop.h"
#include "engine/engine_source.h"
#include "work/options.h"

namespace nightjar {

// One worker's access to a card, with a queue of launches of its own. Several can be open on a card at once.
struct Session {
  std::shared_ptr<EngineSource> engines;
  Device* device = nullptr;                                 // lives as long as `engines`; null where a test has none
  std::function<void(u64 bytes)> limitMemory = [](u64) {};  // 0 lifts the limit
  std::function<void(u32 jobs)> share = [](u32) {};  // how many run on the card at once; small ones then share launches
};

struct CardSlot {
  u32 index = 0;  // as -device counts
  std::string name;
  bool gpu = false;
  std::function<Session(Log& log, const Stop& stop, const RunAlone& alone)> open;
};

// A log with a file for each of PRPLL's workers, since AutoPrimeNet watches each of them for signs of life.
class LogFiles : public Log {
 public:
  virtual void setMainFile(const fs::path& /*file*/) {}
  virtual void writeTo(const fs::path& /*file*/, std::string_view line) { write(line); }
};

struct Machine {
  const Options& options;
  std::vector<CardSlot> cards;
  LogFiles& log;
  const Stop& stop;
  Background& background;
};

}  // namespace nightjar
