// Planning needs no device, so it is tried for cards that the test machine lacks.
#include "ibdwt/plan/planner.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "ibdwt/plan/capacity.h"
#include "ibdwt/plan/fft_choice.h"
#include "ibdwt/plan/local_memory.h"
#include "support/devices/real_cards.h"

namespace nightjar {
namespace {

DeviceProfile card(const char* name, u32 architecture, u32 waveSize, u32 maxGroupSize, u32 localKibibytes) {
  return DeviceProfile({.name = name,
                        .gpu = true,
                        .fp64 = true,
                        .vendor = architecture != 0 ? Vendor::nvidia : Vendor::other,
                        .nvidiaArchitecture = architecture,
                        .computeUnits = architecture == 90 ? 132U : 60U,
                        .waveSize = waveSize,
                        .maxGroupSize = maxGroupSize,
                        .localBytes = localKibibytes << 10,
                        .cacheBytes = architecture == 90 ? 50U << 20 : 4U << 20});
}

DeviceProfile h100() { return card("H100", 90, 32, 1024, 227); }
DeviceProfile radeon() { return card("Radeon", 0, 64, 256, 64); }
std::vector<DeviceProfile> everyCard() {
  return {h100(), card("Pascal", 61, 32, 1024, 48), radeon(), card("plain", 0, 1, 256, 32)};
}

TEST(Planner, EveryCardHasAPlanForEveryExponent) {
  for (const DeviceProfile& device : everyCard()) {
    const Planner planner(device);
    for (u64 exponent = 4294967291; exponent >= 10000; exponent = exponent * 3 / 4) {
      const Demand demand{static_cast<u32>(exponent)};
      const auto best = planner.best(demand, 1);
      ASSERT_EQ(best.size(), 1) << device.name << " " << exponent;
      const Plan& plan = best.front().plan;
      EXPECT_TRUE(isValid(plan) && fits(plan, device) && demand.isMetBy(plan)) << toText(plan);
      EXPECT_EQ(planFromText(toText(plan)), plan);
    }
  }
}

TEST(Planner, LengthsAboveOneMegawordAreAtMostSevenPercentApart) {
  for (const DeviceProfile& device : everyCard()) {
    const Planner planner(device);
    // Any gap of 7% would hold one of these probes within its first 3%.
    for (u32 words = 1 << 20; maxBitsPerWord(words) * words < 0x1p32; words += words / 34) {
      EXPECT_LE(planner.ofLength(words).value().plan.words(), 1.038 * words) << device.name;
    }
  }
}

TEST(Planner, IntegerLengthsAreAtMostSeventeenPercentApart) {
  for (const DeviceProfile& device : everyCard()) {
    const Planner planner(device, NumberType::m31m61);
    for (u32 words = 1 << 16; words < 1 << 25;) {
      const Plan plan = planner.ofLength(words + 1).value().plan;
      ASSERT_LE(plan.words(), 1.17 * words) << device.name;
      EXPECT_TRUE(fits(plan, device)) << toText(plan);
      EXPECT_EQ(planFromText(toText(plan)), plan);
      words = plan.words();
    }
    EXPECT_EQ(planner.best({device.localBytes > 32 << 10 ? 4294967291U : 1'250'000'000U}, 1).size(), 1) << device.name;
  }
}

TEST(Planner, IntegerPlansWithoutRootsOrMirrorsAreRefused) {
  for (const char* text : {"m31m61-c2x4.1.2r0w-m1-r5.1.2r0w-t1k16", "m31m61-c2x4.1.2r0w-m1-r9.3.2r0w-t1k16",
                           "m31m61-c2x3.1.2r0w-m1-r4.1.2r0w-t1k16", "m31m61-c2x4.1.2r0w-m7-r7.1.2r0w-t1k16",
                           "m31m61-c2x4.1.2r0w-m1-r4.1.6r0w-t1k16"}) {
    EXPECT_FALSE(planFromText(text)) << text;
    EXPECT_TRUE(planFromText(text + 7)) << text;
  }
}

TEST(Planner, TheWavefrontTakesTwoPassesWhereAGroupHas64Kibibytes) {
  for (const DeviceProfile& device : {h100(), radeon()}) {
    const Plan plan = Planner(device).best({136279841}, 1).at(0).plan;
    EXPECT_EQ(plan.middle, 1) << device.name;
    EXPECT_LE(plan.words(), 7864320);
  }
}

TEST(Planner, PlansFollowEachMakersRegisterFile) {
  for (const char* name : {"T4", "RX 580", "MI300X", "RX 7900 XTX", "Arc A770"}) {
    const DeviceProfile device = realCard(name);
    for (const NumberType type : {NumberType::fp64, NumberType::m31f32}) {
      if (usesFp64(type) && !device.fp64) continue;
      const Plan plan = Planner(device, type).best({139999991}, 1).at(0).plan;
      for (const Pass& pass : {plan.columns, plan.rows}) {
        ASSERT_GE(pass.registers, 2 * pass.slices() * pass.values() + 32) << name << " " << toText(plan);
        const u32 groups = std::min(groupsWithRegisters(pass.registers, pass.groupSize(), device),
                                    groupsWithLocalBytes(mostLocalBytes(pass), device));
        EXPECT_GE(meanWaves(groups, pass.groupSize(), device), 2) << name << " " << toText(plan);
      }
    }
  }
}

TEST(Planner, LimitsAreWithinAFifthOfABitOfThePeers) {
  for (const auto& [megawords, bits] : {std::pair{2.0, 18.7}, {7.5, 18.2}, {18.0, 17.8}, {56.0, 17.3}}) {
    EXPECT_NEAR(maxBitsPerWord(static_cast<u32>(megawords * (1 << 20))), bits, 0.2);
  }
}

TEST(Planner, HeadroomAndCautionLengthenTheTransform) {
  const Planner planner(h100());
  EXPECT_LE(136279841.0 / planner.best({136279841, 2.0}, 1).at(0).plan.words(), 16.2);
  EXPECT_GE(planner.best({136279841, 0, 9000000}, 1).at(0).plan.words(), 9000000);
}

TEST(FftChoice, ReadsThePeersSpellings) {
  for (const char* text : {"7.5M", "7680K", "7680k", "7864320", "512:15:512", "512:15:512:201", "0:512:15:512:201"}) {
    EXPECT_EQ(parseFft(text).words, 7864320) << text;
  }
  EXPECT_EQ(parseFft("1K:9:1K:202").words, 18U << 20);
  EXPECT_EQ(parseFft("1:512:8:512").words, 4U << 20);
  EXPECT_EQ(parseFft("+2").longer, 2);
  EXPECT_EQ(parseFft("c2x16.16.8r128h-m1-r15.16.8r128h-t4k4").plan.value().words(), 7864320);
}

TEST(FftChoice, RefusesAnythingElse) {
  for (const char* text :
       {"big", "7.5G", "0", "-5M", "512:15", "1e9", "7,5M", "c2x16.16.13r128h-m1-r15.16.8r128h-t4k4"}) {
    EXPECT_THROW(parseFft(text), Error) << text;
  }
}

}  // namespace
}  // namespace nightjar
