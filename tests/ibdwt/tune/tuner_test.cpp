#include "ibdwt/tune/tuner.h"

#include <thread>

#include "ibdwt/tune/pretended_card.h"
#include "ibdwt/tune/probe.h"
#include "support/devices/real_cards.h"

namespace nightjar {
namespace {

class Tuner : public PretendedCard {
 protected:
  static constexpr TuningEffort brief{.plans = 2, .searchSeconds = 1e9, .tolerance = 1e9};

  bool tune(const Route& route, TuningEffort effort, u32 exponent = smallExponent,
            const PlanWishes& wishes = {.others = false}) {
    const auto device = route.open();
    ExperienceFile file = experienceOf(route);
    Ladder ladder(DeviceProfile(route.capabilities), wishes);
    return tunePlans({*device, file, log, stop, true}, ladder, {exponent}, effort);
  }
};

TEST_F(Tuner, TriesTheBestPlanOfEachTypeWithTwoPassesAndWithFour) {
  constexpr u32 exponent = 20996011;
  mock.capabilities = static_cast<Capabilities>(realCard("H100"));
  mock.onBuild = [] { throw BuildFailure("error"); };
  EXPECT_FALSE(tune(mockRoute(), brief, exponent, {}));

  std::set<std::pair<NumberType, bool>> tried;
  const ExperienceFile known = experienceOf(mockRoute());
  for (const auto& failure : known->failures) {
    const Plan plan = planFromText(failure.first).value();
    tried.emplace(plan.type(), plan.middle == 1);
  }
  for (const NumberType type : numberTypes) {
    for (const RankedPlan& ranked : Planner(realCard("H100"), type).best({exponent}, 10'000))
      ASSERT_TRUE(tried.contains({type, ranked.plan.middle == 1})) << toText(ranked.plan);
  }
  EXPECT_GT(tried.size(), numberTypes.size());
  EXPECT_TRUE(known->timed.empty());
}

// The favourite is refused, and no fused carry works. Neither ends the search, and the next job needs none.
TEST_F(Tuner, TimesWhatWorksAndIsNotRepeated) {
  bool refused = false;
  const Route route = realRoute([&](TamperedDevice& device) {
    device.onLaunch = [&](const std::string& kernel, u32& groups, auto) {
      if (kernel == "squareRows" && !refused) throw Error(Status::kernelBuild, "too large");
      if (kernel == "carryColumns") groups = 0;
      refused = refused || log.count("too large") >= 2;
    };
  });
  ASSERT_TRUE(tune(route, {.plans = 2, .searchSeconds = 0, .tolerance = 1e9}));
  const ExperienceFile known = experienceOf(route);
  ASSERT_EQ(known->timed.size(), 1);
  EXPECT_EQ(known->timed.front().plan, Planner(DeviceProfile(route.capabilities)).best({smallExponent}, 2).at(1).plan);
  EXPECT_EQ(log.count(toText(known->timed.front().plan) + " with the conforming carry takes "), 2);

  Card card = start({route}, {.wishes = {.others = false}});
  expectSquaresRightly(card, {.operations = u64{1} << 50});
  EXPECT_EQ(log.count("timing plans"), 0);
}

TEST_F(Tuner, KeepsNothingOfASearchThatWasUnsteadyOrStopped) {
  EXPECT_FALSE(tune(realRoute(), {.plans = 0, .searchSeconds = 0, .tolerance = -1}));
  EXPECT_EQ(log.count("not steady"), 1);
  const Route stopping =
      realRoute([&](TamperedDevice& device) { device.onLaunch = [&](auto&&...) { stop.request(); }; });
  EXPECT_THROW(tune(stopping, brief), Stopped);
  const ExperienceFile known = experienceOf(stopping);
  EXPECT_TRUE(known->timed.empty() && known->tuned.empty());
}

TEST(Probe, MeasuresEachRateThatTheDeviceHas) {
  WrappedDevice device(4 * mebibyte);
  for (const bool fp64 : {true, false}) {
    device.claimed().fp64 = fp64;
    const Rates rates = measureRates(device, 0.001);
    EXPECT_EQ(rates.fp64 > 0, fp64);
    for (const double rate : {rates.memoryBytes, rates.fp32, rates.wideProducts}) {
      EXPECT_GT(rate, 1e4);
      EXPECT_LT(rate, 1e15);  // as it would be if the compiler had dropped the work
    }
    EXPECT_GE(rates.cacheBytes, rates.memoryBytes);
    EXPECT_LT(rates.usableCacheBytes, 4 * mebibyte);
  }
}

class Remembering : public PretendedCard {
 protected:
  const fs::path file = folder / "tuning.json";
  const DeviceProfile radeon = realCard("Radeon VII");
  const std::vector<RankedPlan> plans = Planner(radeon).best({77936863}, 12);
};

TEST_F(Remembering, HoldsForOneDeviceAndDriverOnly) {
  ExperienceFile(file, radeon, log).update([&](Experience& known) {
    known.rates = radeon.rates;
    known.addTiming({plans.at(0).plan, 3e-4});
    known.addTiming({plans.at(1).plan, 2e-4});
  });
  ExperienceFile(file, realCard("H100"), log).update([](Experience& known) { EXPECT_TRUE(known.timed.empty()); });

  const ExperienceFile known(file, radeon, log);
  EXPECT_EQ(known->rates, radeon.rates);
  EXPECT_EQ(known->timed.at(0).plan, plans.at(1).plan);
  EXPECT_EQ(known->secondsOf(plans.at(0).plan), 3e-4);
  DeviceProfile updated = radeon;
  updated.driver = "newer";
  EXPECT_TRUE(ExperienceFile(file, updated, log)->timed.empty());

  replaceFile(file, readFile(file, mebibyte).substr(0, 100));
  EXPECT_TRUE(ExperienceFile(file, radeon, log)->timed.empty());
}

TEST_F(Remembering, InstancesThatTuneAtOnceLoseNothing) {
  const std::array cards{radeon, radeon, realCard("MI300X")};
  std::vector<std::jthread> instances;
  for (std::size_t i = 0; i < cards.size(); ++i) {
    instances.emplace_back([&, i] {
      ExperienceFile own(file, cards.at(i), log);
      for (std::size_t j = i; j < plans.size(); j += cards.size()) {
        own.update([&](Experience& known) {
          std::this_thread::sleep_for(std::chrono::milliseconds(2));
          known.addTiming(plans[j]);
        });
      }
    });
  }
  instances.clear();
  EXPECT_EQ(ExperienceFile(file, radeon, log)->timed.size(), 8);
  EXPECT_EQ(ExperienceFile(file, cards[2], log)->timed.size(), 4);
}

TEST_F(Remembering, LastsForTheRunWhereTheFileCannotBeWritten) {
  replaceFile(folder / "cache", "not a folder");
  ExperienceFile known(folder / "cache" / "tuning.json", radeon, log);
  for (const RankedPlan& timing : plans) known.update([&](Experience& each) { each.addTiming(timing); });
  EXPECT_EQ(known->timed.size(), plans.size());
  EXPECT_EQ(log.count("will not be remembered"), 1);
}

}  // namespace
}  // namespace nightjar
