// Each step down the ladder of fall-backs: it is taken, logged once, and remembered.
#include "engine/batch_engine.h"
#include "ibdwt/tune/pretended_card.h"
#include "support/devices/real_cards.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

using testing::HasSubstr;
using testing::Not;

class FallBack : public PretendedCard {
 protected:
  // Returns the rung that works. A second start must go straight to it.
  std::string descend(const std::vector<Route>& routes, const char* reason) {
    Card first = start(routes);
    expectSquaresRightly(first);
    EXPECT_GT(log.count(reason), 0) << testing::PrintToString(log.lines);
    steps = log.count("; next is ");

    Card second = start(routes);
    expectSquaresRightly(second);
    EXPECT_EQ(log.count("; next is "), 0);
    EXPECT_EQ(log.count("passed over"), 1);
    EXPECT_EQ(second.lastRung(), first.lastRung());
    return first.lastRung();
  }

  static std::string bestOf(const Route& route, std::size_t place) {
    return toText(Planner(DeviceProfile(route.capabilities)).best({smallExponent}, 2).at(place).plan);
  }

  std::ptrdiff_t steps = 0;
};

TEST_F(FallBack, ABuildThatFailsLeadsToTheNextPlan) {
  std::atomic<bool> failed = false;
  const Route route = realRoute([&](TamperedDevice& device) {
    device.onCompile = [&](Source&) {
      if (!failed.exchange(true)) throw Error(Status::kernelBuild, "the compiler crashed");
    };
  });
  EXPECT_EQ(descend({route}, "the compiler crashed"), bestOf(route, 1) + " with the fused carry");
  EXPECT_EQ(steps, 1);
}

TEST_F(FallBack, ALaunchThatIsRefusedLeadsToTheNextPlan) {
  bool refused = false;
  const Route route = realRoute([&](TamperedDevice& device) {
    device.onLaunch = [&](const std::string& kernel, u32&, auto) {
      if (kernel == "squareRows" && !std::exchange(refused, true)) throw Error(Status::kernelBuild, "too large");
    };
  });
  EXPECT_EQ(descend({route}, "too large"), bestOf(route, 1) + " with the fused carry");
  EXPECT_EQ(steps, 1);
}

TEST_F(FallBack, OfPlansThatAllSpillHeavilyTheLeastBadIsTakenAndRemembered) {
  const std::vector<u32> spills{900, 800, 800};  // in the order of building
  std::size_t built = 0;
  const Route route = realRoute([&](TamperedDevice& device) {
    device.onKernel = [&](const std::string& kernel, KernelFacts& facts) {
      if (kernel == "squareRows") facts = {.registers = 64, .spillBytes = spills[std::min<std::size_t>(built++, 2)]};
    };
  });
  Card first = start({route});
  expectSquaresRightly(first);
  EXPECT_EQ(log.count(bestOf(route, 0) + " spills 900 bytes a thread; next is " + bestOf(route, 1)), 1);
  EXPECT_EQ(first.lastRung(), bestOf(route, 1) + " with the fused carry");

  const std::size_t before = built;
  Card second = start({route}, {.verbose = true});
  expectSquaresRightly(second);
  EXPECT_EQ(built, before + 1);
  EXPECT_EQ(log.count(first.lastRung() + " (64 registers, 800 bytes spilled)"), 1);
}

TEST_F(FallBack, ABrokenFusedCarryLeadsToTheConformingOne) {
  const Route route = realRoute([](TamperedDevice& device) {
    device.onLaunch = [](const std::string& kernel, u32& groups, auto) { groups *= kernel == "carryColumns" ? 0 : 1; };
  });
  EXPECT_EQ(descend({route}, "wrong answers"), bestOf(route, 0) + " with the conforming carry");
  EXPECT_GE(steps, 2);
}

TEST_F(FallBack, ANumberTypeThatDoesNotCompileLeadsToAnother) {
  const Route route = realRoute([](TamperedDevice& device) {
    device.onCompile = [](Source& source) { source.prelude.insert(0, "#pragma GCC poison double\n"); };
  });
  const std::string rung = descend({route}, "did not compile");
  EXPECT_NE(planFromText(rung.substr(0, rung.find(' '))).value().type(), NumberType::fp64);
  EXPECT_THAT(rung, HasSubstr("fused"));
}

TEST_F(FallBack, ABackEndThatGivesOnlyWrongAnswersLeadsToTheOther) {
  descend({mockRoute(), realRoute()}, "Mock 1 failed: no plan works");
  EXPECT_GE(steps, 2 * numberTypes.size());

  const int builds = mock.builds;
  Card again = start({mockRoute(), realRoute()}, {.afresh = true});
  expectSquaresRightly(again);
  EXPECT_GT(mock.builds, builds);
}

TEST_F(FallBack, ABackEndThatCannotBeOpenedLeadsToTheOther) {
  const Route shut{mock.capabilities, []() -> std::unique_ptr<Device> { throw Error(Status::noDevice, "in use"); }};
  Card card = start({shut, realRoute()});
  expectSquaresRightly(card);
  EXPECT_EQ(log.count("Mock 1 failed: in use; next is OpenCL"), 1);
}

TEST_F(FallBack, WorkWithoutEnginesCanChangeTheBackEndToo) {
  Card card = start({mockRoute(), realRoute()});
  const Device& device = card.device();
  EXPECT_FALSE(card.fallBack(Error(Status::disk, "full")));
  EXPECT_EQ(device.capabilities().name, "Mock");
  EXPECT_TRUE(card.fallBack(Error(Status::kernelBuild, "no sieve")));
  EXPECT_NE(device.capabilities().name, "Mock");
}

TEST_F(FallBack, AKernelThatCostsTheDeviceIsNotLaunchedAgain) {
  mock.onLaunch = [] { mock.failed = true; };
  const Route route = mockRoute();
  Card card = start({route, realRoute()});
  expectSquaresRightly(card);
  EXPECT_EQ(log.count("the device was lost"), 4);
  EXPECT_EQ(experienceOf(route)->failures.size(), 4);  // a new one each time
}

TEST_F(FallBack, ABatchThatFailsIsPassedOverAtTheNextStart) {
  const BatchNeeds needs;
  for (int starts = 0; starts < 2; ++starts) {
    mock.onBuild = [&] {
      stop.request();  // so that the descent ends after one step
      throw BuildFailure("error");
    };
    Card card = start({mockRoute()}, {.wishes = {.others = false}});
    EXPECT_THROW(card.createBatch(smallExponent, needs, {}), Stopped);
    EXPECT_EQ(experienceOf(mockRoute())->failures.size(), starts + 1);
  }
}

TEST_F(FallBack, NothingMoreIsAskedOfADeviceThatHangs) {
  mock.hung = true;
  Card card = start({mockRoute(), realRoute()});
  expectError(Status::hardware, "has hung", [&] { card.create(smallExponent, {}, {}); });
  EXPECT_EQ(card.device().capabilities().name, "Mock");
}

TEST_F(FallBack, WhenNothingWorksTheUserIsToldWhatToDoAndAllIsTriedAgainNextTime) {
  mock.facts.maxGroupSize = 1;
  for (int starts = 0; starts < 2; ++starts) {
    Card card = start({mockRoute()});
    expectError(Status::kernelBuild, "Install another back end or the newest driver. If that does not help, send",
                [&] { card.create(smallExponent, {}, {}); });
    EXPECT_GE(log.count("1 threads in a group"), numberTypes.size());
    EXPECT_THAT(card.failures(), Not(testing::IsEmpty()));
  }
}

TEST(Ladder, ATypesLastPlanAsksLittleOfTheDriver) {
  Ladder ladder(realCard("H100"), {.others = false});
  const Demand demand{136279841};
  Experience known;
  std::vector<Rung> taken;
  for (std::vector<Rung> left; !(left = ladder.rungs(demand, {}, true, known, 0)).empty();) {
    taken.push_back(left.front());
    known.failures[left.front().name({})];
  }
  ASSERT_EQ(taken.size(), 6);
  for (std::size_t i = 0; i < 6; ++i) {
    EXPECT_EQ(taken[i].fused, i < 3);
    EXPECT_EQ(taken[i].plan, taken[i % 3].plan);
  }
  EXPECT_GT(taken[0].plan.columns.groupSize(), 128);
  EXPECT_TRUE(fits(taken[2].plan, DeviceProfile({.maxGroupSize = 256, .localBytes = 32 << 10})));
}

TEST(Ladder, AFailureOfStage2LeavesOtherWorkItsPlan) {
  Ladder ladder(realCard("H100"), {.others = false});
  const Needs stage2{.correlation = 100};
  Experience known;
  const Rung best = ladder.rungs({77936863}, stage2, true, known, 0).at(0);
  known.failures[best.name(stage2)];
  EXPECT_NE(ladder.rungs({77936863}, stage2, true, known, 0).at(0).plan, best.plan);
  EXPECT_EQ(ladder.rungs({77936863}, {}, true, known, 0).at(0).plan, best.plan);
}

TEST(Ladder, TheFastestTimedPlanLeadsWhateverItsTypeOnceTheDemandIsTuned) {
  Ladder ladder(realCard("H100"), {});
  const Demand demand{77936863};
  const Plan favourite = ladder.favourite(demand).plan;
  const Plan rival = ladder.planners().back().best(demand, 1).at(0).plan;
  Experience known;
  known.addTiming({favourite, 2e-3});
  known.addTiming({rival, 1e-3});
  EXPECT_EQ(ladder.rungs(demand, {}, true, known, ~u64{0}).at(0).plan, favourite);
  known.tuned.insert(toText(favourite));
  EXPECT_EQ(ladder.rungs(demand, {}, true, known, ~u64{0}).at(0).plan, rival);
}

}  // namespace
}  // namespace nightjar
