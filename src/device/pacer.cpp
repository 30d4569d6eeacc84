#include "device/pacer.h"

#include <algorithm>
#include <bit>
#include <thread>
#include <utility>

#include "base/system/system.h"

namespace nightjar {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// NVIDIA's launch calls spin once about a thousand operations are pending, so these two must stay well below that.
constexpr std::size_t maxPendingBatches = 3;
constexpr u64 maxSentInBatch = 128;

constexpr u64 maxBatchSize = 2048;  // sizes are powers of two, so that they fill the driver's graphs

constexpr std::chrono::nanoseconds longBatch = 40ms;
constexpr std::chrono::nanoseconds shortestNap = 20us;
constexpr std::chrono::nanoseconds shortWork = 100us;  // less than a sleep and a wake-up would take

}  // namespace

// Launches that were held back go out one by one before any other operation.
u64 Pacer::queued() {
  sentInBatch_ += 1 + std::exchange(held_, 0);
  count();
  return issued_;
}

void Pacer::launched(bool sent) {
  held_ = sent ? 0 : held_ + 1;
  if (sent) ++sentInBatch_;
  count();
}

void Pacer::count() {
  if (++issued_ - fenced_ < batchSize_ && sentInBatch_ < maxSentInBatch) return;
  closeBatch();
  throttle();
}

void Pacer::closeBatch() {
  if (fenced_ == issued_) return;
  try {
    pending_.push_back({driver_.fence(), issued_});
  } catch (const Error& error) {
    lose(error.what());
  }
  fenced_ = issued_;
  sentInBatch_ = held_ = 0;
}

// Batches grow while they are quick, since a fence costs the device a few microseconds, and shrink when they are slow.
void Pacer::throttle() {
  while (pending_.size() > maxPendingBatches) {
    const auto start = Clock::now();
    const auto waited = [&] { return Duration(Clock::now() - start); };
    const u64 size = pending_.front().last - done_;
    retireOldest([&] { return std::clamp<Duration>(std::max(lastWait_, waited()) / 2, shortestNap, 5ms); });
    lastWait_ = std::min(waited(), 2 * lastWait_ + shortWork);  // one late wake-up must not lengthen the next naps
    if (waited() > longBatch) {
      batchSize_ = std::max<u64>(std::bit_floor(size) / 2, 1);
    } else if (waited() < longBatch / 4 && 4 * size >= batchSize_) {
      batchSize_ = std::min(2 * batchSize_, maxBatchSize);
    }
  }
}

// The device may be idle from the moment the last fence is reached, so naps there are a small part of the time waited.
void Pacer::waitFor(u64 operation) {
  throwIfLost();
  if (operation > fenced_) closeBatch();
  const auto start = Clock::now();
  while (done_ < operation) {
    const int parts = pending_.size() > 1 ? 4 : 32;
    retireOldest([&] {
      const Duration waited = Clock::now() - start;
      return waited < shortWork ? Duration{} : std::clamp<Duration>(waited / parts, shortestNap, 1ms);
    });
  }
  if (pending_.empty()) {  // what comes next may be far slower kernels
    batchSize_ = firstBatchSize;
    lastWait_ = {};
  }
}

// The watchdog adds up naps and does not read the clock, so that a suspended process or computer cannot trip it.
void Pacer::retireOldest(const std::function<Duration()>& nextNap) {
  const auto reached = [&] {
    try {
      return pending_.front().fence->reached();
    } catch (const Error& error) {
      lose(error.what());
    }
  };
  for (Duration slept{}; !reached();) {
    if (slept > patience_) {
      hung_ = true;
      lose(fmt::format("{} has hung: it finished no work in {:g} s", driver_.capabilities().name,
                       std::chrono::duration<double>(patience_).count()));
    }
    const Duration nap = nextNap();
    if (nap == Duration{}) std::this_thread::yield();
    sleepBriefly(nap);
    slept += nap;
  }
  done_ = pending_.front().last;
  pending_.pop_front();
}

void Pacer::lose(const std::string& reason) {
  reason_ = reason;
  lost_ = true;
  throwLoss();
}

void Pacer::throwLoss() const {
  if (hung_) throw Hung(Status::hardware, "{}", reason_);
  throw Error(Status::hardware, "{}", reason_);
}

}  // namespace nightjar
