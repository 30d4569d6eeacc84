// Real cards as their drivers would describe them, with rates from their makers' published figures. None but the H100
// has been seen: they are for planning and for offline compilers.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "ibdwt/plan/device_profile.h"

namespace nightjar {

struct PublishedCard {
  const char* name;
  Vendor vendor;
  u32 architecture;
  u32 computeUnits;  // as OpenCL counts them: work-group processors on RDNA, vector engines on Intel
  u32 waveSize;
  u32 groupKibibytes;
  double cacheMebibytes;  // the last level
  u32 gibibytes;
  double gigabytesPerSecond;
  double fp32Teraflops;  // two to a multiply-add
  u32 fp32PerFp64;       // 0 for none

  // Nobody publishes these two, so they are estimates from the rates of the instructions.
  u32 fp32PerWideProduct;
  double cacheGigabytesPerSecond;
};

// clang-format off
inline constexpr std::array<PublishedCard, 15> publishedCards{{
    // name       vendor          arch    units wave KiB  cache GiB GB/s  FP32  FP64 wide cache GB/s
    {"GTX 1080",  Vendor::nvidia, 61,     20,   32,  48,  2,    8,  320,  8.9,  32,  12,  900},
    {"T4",        Vendor::nvidia, 75,     40,   32,  64,  4,    16, 320,  8.1,  32,  2,   1200},
    {"V100",      Vendor::nvidia, 70,     80,   32,  96,  6,    16, 900,  15.7, 2,   2,   2200},
    {"A100",      Vendor::nvidia, 80,     108,  32,  163, 40,   40, 1555, 19.5, 2,   2,   4000},
    {"H100",      Vendor::nvidia, 90,     132,  32,  227, 50,   80, 3350, 66.9, 2,   4,   5500},
    {"RTX 3060",  Vendor::nvidia, 86,     28,   32,  99,  3,    12, 360,  12.7, 64,  4,   1000},
    {"RTX 4070",  Vendor::nvidia, 89,     46,   32,  99,  36,   12, 504,  29.1, 64,  4,   2000},
    {"RTX 4090",  Vendor::nvidia, 89,     128,  32,  99,  72,   24, 1008, 82.6, 64,  4,   5000},
    {"RTX 5090",  Vendor::nvidia, 120,    170,  32,  99,  96,   32, 1792, 104.8, 64, 4,   7000},
    {"RX 580",    Vendor::amd,    0x803,  36,   64,  64,  2,    8,  256,  6.2,  16,  4,   650},
    {"Radeon VII", Vendor::amd,   0x906,  60,   64,  64,  4,    16, 1024, 13.4, 4,   4,   1700},
    {"RX 6800",   Vendor::amd,    0x1030, 30,   32,  64,  128,  16, 512,  16.2, 16,  4,   1500},
    {"RX 7900 XTX", Vendor::amd,  0x1100, 48,   32,  64,  96,   24, 960,  61.4, 64,  8,   2500},
    {"MI300X",    Vendor::amd,    0x942,  304,  64,  64,  256,  192, 5300, 163.4, 2, 4,   12000},
    {"Arc A770",  Vendor::intel,  0,      512,  8,   64,  16,   16, 560,  19.7, 0,   8,   2000},
}};
// clang-format on

inline DeviceProfile profileOf(const PublishedCard& card) {
  const u64 memoryBytes = u64{card.gibibytes} << 30;
  const Capabilities device{.name = card.name,
                            .gpu = true,
                            .fp64 = card.fp32PerFp64 != 0,
                            .overlapsKernels = card.vendor == Vendor::nvidia && card.architecture >= 90,
                            .vendor = card.vendor,
                            .nvidiaArchitecture = card.vendor == Vendor::nvidia ? card.architecture : 0,
                            .amdArchitecture = card.vendor == Vendor::amd ? card.architecture : 0,
                            .computeUnits = card.computeUnits,
                            .waveSize = card.waveSize,
                            .maxGroupSize = 1024,
                            .localBytes = card.groupKibibytes << 10,
                            .cacheBytes = static_cast<u64>(card.cacheMebibytes * mebibyte),
                            .memoryBytes = memoryBytes,
                            .maxAllocationBytes = memoryBytes};
  const bool halvedCache = device.nvidiaArchitecture == 80 || device.nvidiaArchitecture == 90;
  const double fp32 = 0.5e12 * card.fp32Teraflops;
  return {device,
          {.memoryBytes = 1e9 * card.gigabytesPerSecond,
           .cacheBytes = 1e9 * card.cacheGigabytesPerSecond,
           .usableCacheBytes = static_cast<double>(device.cacheBytes) / (halvedCache ? 2 : 1),
           .fp64 = device.fp64 ? fp32 / card.fp32PerFp64 : 0,
           .fp32 = fp32,
           .wideProducts = fp32 / card.fp32PerWideProduct}};
}

inline DeviceProfile realCard(std::string_view name) {
  return profileOf(publishedCards.at(static_cast<std::size_t>(
      std::ranges::find(publishedCards, name, &PublishedCard::name) - publishedCards.begin())));
}

}  // namespace nightjar
