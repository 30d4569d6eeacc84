// All that planning knows about a card: what its driver reports, how its compute units are built, and how fast it is.
#pragma once

#include "device/compute_unit.h"

namespace nightjar {

// What the whole card does in a second. An operation is one thread's.
struct Rates {
  double memoryBytes = 0;       // read plus written, over an array far larger than the cache
  double cacheBytes = 0;        // the same over an array that stays in the cache
  double usableCacheBytes = 0;  // not a rate: the largest array that stays there from one kernel to the next
  double fp64 = 0;              // fused multiply-adds; 0 without FP64
  double fp32 = 0;
  double wideProducts = 0;  // 32 x 32 to 64 bits, with a sum

  bool operator==(const Rates&) const = default;
};

// The cost model's constants were fitted on an H100 SXM, so it scales them by a card's rates over these, which
// tune/probe measured on that card.
constexpr u32 referenceUnits = 132;
constexpr Rates referenceRates{.memoryBytes = 2.95e12,
                               .cacheBytes = 5.7e12,
                               .usableCacheBytes = 25 * mebibyte,
                               .fp64 = 16.7e12,
                               .fp32 = 32.2e12,
                               .wideProducts = 7.67e12};

struct DeviceProfile : Capabilities {
  // For a device whose rates are not known, such as a CPU, and for code that does not depend on them: each of its
  // units counts as one of the reference card's.
  explicit DeviceProfile(const Capabilities& device);
  DeviceProfile(const Capabilities& device, const Rates& measured);

  ComputeUnit unit;
  u32 units = 1;  // unlike Capabilities::computeUnits, which on Intel's GPUs counts schedulers
  Rates rates;

  bool capsRegisters = false;  // its compiler follows Source::maxRegisters
  bool cacheHints = false;     // a load or store can say whether its line should stay; see cl/port/memory.cl
  bool longArguments = false;  // a kernel may take 4 KiB of arguments, where OpenCL promises 1 KiB
  bool groupsRunOn = false;    // a group that has started is never put to sleep, so another may wait for its carries
};

}  // namespace nightjar
