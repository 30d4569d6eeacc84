// Rides out a disk that fails for a moment, so that a job need not be set aside for it.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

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
    constexpr std::chrono::milliseconds firstPause{10};
    std::optional<std::chrono::steady_clock::time_point> deadline;
    for (auto pause = firstPause;; pause = std::min(2 * pause, patience / 8)) {
      try {
        return action();
      } catch (const Error& error) {
        const auto now = std::chrono::steady_clock::now();
        if (error.status() != Status::disk || now >= deadline.value_or(now + patience)) throw;
        if (!deadline) {
          log("{} waits for the disk: {}", exponent, error.what());
          deadline = now + patience;
        }
        if (!stop.sleep(pause)) throw;
      }
    }
  }
};

}  // namespace nightjar
