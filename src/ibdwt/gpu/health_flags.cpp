#include "ibdwt/gpu/health_flags.h"

#include <bit>

namespace nightjar {

std::vector<Health> takeHealth(Device& device, Memory& flags, u32 count, NumberType type) {
  std::vector<Health> all;
  for (const HealthFlags own : device.download<HealthFlags>(flags, count)) {
    const double roundoff =
        usesFp64(type) ? std::bit_cast<double>(u64{own.roundoff} << 32) : std::bit_cast<float>(own.roundoff);
    // An overflow or a NaN counts as the worst round-off there is.
    all.push_back({.roundoff = roundoff >= 0 && roundoff < 0.5 ? roundoff : 0.5, .stalled = own.stalled != 0});
  }
  const std::vector<HealthFlags> none(count);
  device.write(flags, std::as_bytes(std::span(none)));
  return all;
}

}  // namespace nightjar
