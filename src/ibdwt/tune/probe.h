// Measures the rates of a card, which no driver tells, with the kernels of cl/probe/.
#pragma once

#include "ibdwt/plan/device_profile.h"

namespace nightjar {

// With less free memory the array that stands for "far larger than the cache" might not be.
constexpr u64 leastProbeBytes = 256 * mebibyte;

// Takes about 50 times `seconds`, which is the least length of one timing, and the compilation of two small programs.
Rates measureRates(Device& device, double seconds = 0.012);

// Such as "memory 2790 GB/s, cache 5110 GB/s up to 25 MiB; FP64 16.5, FP32 32.4 and wide products 7.96 T/s".
std::string toText(const Rates& rates);

}  // namespace nightjar
