// Rides out a disk that fails for a moment, so that a job need not be set aside for it.
#pragma once

#include <chrono>

#include "base/error.h"
#include "base/log.h"
#include "base/stop.h"

namespace nightjar {

struct DiskRetry {
  Log& log;
  const Stop& stop;
  std::chrono::milliseconds patience;

  // Repeats `action` while it throws an Error with Status::disk. That passes once the patience ends, or on a stop.
  template <class Action>
  auto operator()(u32 exponent, Action action) const {
    for (std::chrono::milliseconds waited{0}, pause{10};; waited += pause, pause = std::min(2 * pause, patience / 8)) {
      try {
        return action();
      } catch (const Error& error) {
        if (error.status() != Status::disk || waited >= patience) throw;
        if (waited.count() == 0) log("{} waits for the disk: {}", exponent, error.what());
        if (!stop.sleep(pause)) throw;
      }
    }
  }
};

}  // namespace nightjar
