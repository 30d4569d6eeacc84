#include "ibdwt/tune/probe.h"

#include <cmath>
#include <functional>

#include "base/stopwatch.h"
#include "ibdwt/gpu/source_text.h"

namespace nightjar {
namespace {

constexpr u32 probePieces = 4;
constexpr u32 probeChains = 8;
constexpr u32 probeSteps = 16;

class Probe {
 public:
  Probe(Device& device, double seconds)
      : device_(device),
        seconds_(seconds),
        groupSize_(std::min(256U, device.capabilities().maxGroupSize)),
        arrayBytes_(std::min({2 * leastProbeBytes, device.availableBytes(), device.capabilities().maxAllocationBytes})),
        array_(device.allocate(arrayBytes_)),
        program_(programFor("float")),
        sweep_(program_->kernel("sweep", groupSize_, 0)) {}

  Rates measure() {
    Rates rates;
    operationsPerSecond(*program_, "multiplyAdd", 8 * seconds_);  // an idle card needs time to raise its clocks
    rates.fp32 = operationsPerSecond(*program_, "multiplyAdd", seconds_);
    rates.wideProducts = operationsPerSecond(*program_, "multiplyWide", seconds_);
    if (device_.capabilities().fp64) rates.fp64 = operationsPerSecond(*programFor("double"), "multiplyAdd", seconds_);
    measureMemory(rates);
    return rates;
  }

 private:
  std::unique_ptr<Program> programFor(std::string_view real) {
    return device_.compile(
        {define({{"GROUP_SIZE", groupSize_}, {"PIECES", probePieces}, {"CHAINS", probeChains}, {"STEPS", probeSteps}}) +
             fmt::format("typedef {} Real;\n", real),
         {"cl/probe/rates.cl"}});
  }

  // Units a second. The count starts small and grows to fill the time, so no launch is long even on a slow card.
  double rateOf(const std::function<void(u32 units)>& launch, double seconds) {
    for (double units = 1;;) {
      const Stopwatch watch;
      launch(static_cast<u32>(units));
      device_.finish();
      const double taken = watch.seconds();
      if ((taken >= seconds && units > 1) || units > 1e8) return units / taken;  // the first may load the kernel
      units = std::floor(units * std::clamp(1.2 * seconds / taken, 1.0, 16.0)) + 1;
    }
  }

  double operationsPerSecond(Program& program, const char* name, double seconds) {
    const auto kernel = program.kernel(name, groupSize_, 0);
    const u32 groups = 32 * DeviceProfile(device_.capabilities()).units;
    const auto launch = [&](u32 rounds) { device_.launch(*kernel, groups, *array_, rounds, 3U); };
    return std::max(rateOf(launch, seconds), rateOf(launch, seconds)) * groups * groupSize_ * probeChains * probeSteps;
  }

  double bytesPerSecond(double bytes) {
    const u32 blockBytes = 16 * probePieces * groupSize_;
    const u32 blocks = std::max(static_cast<u32>(bytes / blockBytes), 1U);
    const auto launch = [&](u32 sweeps) { device_.launch(*sweep_, sweeps * blocks, *array_, blocks); };
    return rateOf(launch, seconds_) * 2 * blocks * blockBytes;
  }

  // A cache has no sharp end, so the size is sought at which half of the array misses it. On an H100 that is 36 MiB,
  // and passes can rely on 25.
  void measureMemory(Rates& rates) {
    auto beyond = static_cast<double>(arrayBytes_);
    rates.cacheBytes = rates.memoryBytes = std::max(bytesPerSecond(beyond), bytesPerSecond(beyond));
    std::vector<std::pair<double, double>> falling;  // sizes, with their rates
    for (double bytes = beyond / 2; bytes >= mebibyte; bytes /= 2) {
      falling.emplace_back(bytes, bytesPerSecond(bytes));
      rates.cacheBytes = std::max(rates.cacheBytes, falling.back().second);
    }
    if (rates.cacheBytes < 1.2 * rates.memoryBytes) return;  // no cache that is worth planning for

    const double edge = 2 / (1 / rates.cacheBytes + 1 / rates.memoryBytes);
    double within = std::ranges::find_if(falling, [&](const auto& each) { return each.second >= edge; })->first;
    beyond = 2 * within;
    for (int halving = 0; halving < 3; ++halving) {
      const double between = (within + beyond) / 2;
      (bytesPerSecond(between) >= edge ? within : beyond) = between;
    }
    rates.usableCacheBytes = within * 25 / 36;
  }

  Device& device_;
  double seconds_;
  u32 groupSize_;
  u64 arrayBytes_;
  std::unique_ptr<Memory> array_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Kernel> sweep_;
};

}  // namespace

Rates measureRates(Device& device, double seconds) { return Probe(device, seconds).measure(); }

std::string toText(const Rates& rates) {
  return fmt::format(
      "memory {:.0f} GB/s, cache {:.0f} GB/s up to {:.3g} MiB; FP64 {:.3g}, FP32 {:.3g} and wide products {:.3g} T/s",
      1e-9 * rates.memoryBytes, 1e-9 * rates.cacheBytes, rates.usableCacheBytes / mebibyte, 1e-12 * rates.fp64,
      1e-12 * rates.fp32, 1e-12 * rates.wideProducts);
}

}  // namespace nightjar
