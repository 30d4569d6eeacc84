// Keeps the host a little ahead of the device, and does all the waiting, by sleeping between looks at a fence: the
// drivers' own waits keep a core busy, and never return from a hung device.
//
// Queued operations are numbered and cut into batches, each closed by a fence. The host sleeps while more than a few
// batches are pending, so the device always has the others to work on.
#pragma once

#include <atomic>
#include <deque>

#include "device/driver.h"

namespace nightjar {

class Pacer {
 public:
  Pacer(Driver& driver, std::chrono::milliseconds patience) : driver_(driver), patience_(patience) {}

  // Follows each operation given to the driver, and returns its number.
  u64 queued();

  // The same for a launch. `sent` is what the driver returned.
  void launched(bool sent);

  // Closes the batch, so that a wait for its last operation does not include later ones.
  void closeBatch();

  void waitFor(u64 operation);
  void finish() { waitFor(issued_); }

  // A device that has hung or failed stays so. Calls into its driver, releases included, may block for ever.
  bool lost() const { return lost_; }
  void throwIfLost() const {
    if (lost_) throwLoss();
  }

 private:
  using Duration = std::chrono::nanoseconds;
  static constexpr u64 firstBatchSize = 4;

  struct Batch {
    std::unique_ptr<Fence> fence;
    u64 last = 0;
  };

  void count();
  void throttle();
  void retireOldest(const std::function<Duration()>& nextNap);
  [[noreturn]] void lose(const std::string& reason);
  [[noreturn]] void throwLoss() const;

  Driver& driver_;
  std::chrono::milliseconds patience_;
  std::deque<Batch> pending_;
  u64 issued_ = 0;
  u64 fenced_ = 0;
  u64 sentInBatch_ = 0;
  u64 held_ = 0;
  u64 done_ = 0;
  u64 batchSize_ = firstBatchSize;
  Duration lastWait_{};
  std::atomic<bool> lost_ = false;
  bool hung_ = false;
  std::string reason_;
};

}  // namespace nightjar
