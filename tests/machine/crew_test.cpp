// Several cards and workers, on GMP engines that stand in for cards.
#include <gtest/gtest.h>

#include <thread>

#include "machine/sharing.h"
#include "machine/timing_gate.h"
#include "status/status_report.h"
#include "support/expect_error.h"
#include "support/faulty_engine.h"
#include "support/job_folder.h"
#include "support/reference.h"

namespace nightjar {
namespace {

// Its products take no less time side by side than alone, so a card made of these gains by every worker.
class SlowEngines : public FaultyEngineSource {
 public:
  Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) override {
    Estimate estimate = FaultyEngineSource::estimate(exponent, needs, caution);
    estimate.words = 64;
    estimate.secondsPerSquaring = 1;
    return estimate;
  }
};

class CrewTest : public testing::Test {
 protected:
  // `onProducts` is called on the worker's thread, with the count of its session.
  static CardSlot card(u32 index, const std::function<void(u64)>& onProducts = {}) {
    return {index, "stand-in", false, [onProducts](Log&, const Stop&, const RunAlone&) {
              const auto engines = std::make_shared<SlowEngines>();
              engines->faults.onProducts = onProducts;
              return Session{engines};
            }};
  }

  static void pause(u64 /*products*/) { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

  void assign(const std::vector<u32>& exponents) const {
    std::string lines;
    for (const u32 exponent : exponents) lines += fmt::format("Test={}\n", exponent);
    folder.write("worktodo.txt", lines);
  }

  Status work(std::vector<CardSlot> cards) { return workOnCards(folder.options, std::move(cards), stop, log); }

  // Checks each result, and returns who made it.
  std::map<u32, std::string> devicesOfResults() const {
    std::map<u32, std::string> devices;
    for (const nlohmann::json& result : folder.results()) {
      EXPECT_EQ(result["res64"], llRes64(result["exponent"]));
      EXPECT_TRUE(devices.emplace(result["exponent"], result["device"]).second) << result;
    }
    return devices;
  }

  JobFolder folder;
  MemoryLog log;
  Stop stop;
};

TEST_F(CrewTest, EveryWorkerOfEveryCardRunsAtOnce) {
  folder.options.workers = 2;
  assign({1009, 1013, 1019, 1021, 1031});
  std::atomic<int> begun = 0;
  const auto meet = [&](u64 products) {
    if (products == 1) ++begun;
    while (begun < 4) std::this_thread::yield();
  };
  EXPECT_EQ(work({card(0, meet), card(2, meet)}), Status::ok);
  const auto devices = devicesOfResults();
  EXPECT_EQ(devices.size(), 5U);
  EXPECT_EQ(devices.at(1009) + devices.at(1013), "0: stand-in2: stand-in");
  EXPECT_TRUE(log.has("[2] starting an LL test of M1013"));
  EXPECT_EQ(folder.text("worktodo.txt"), "");
}

TEST_F(CrewTest, TheJobOfACardThatDiesGoesOnFromItsCheckpointOnAnother) {
  folder.write("worktodo.txt", "PRP=2213\n");
  const auto die = [](u64 products) {
    if (products > 1500) throw Error(Status::hardware, "fallen off the bus");
  };
  EXPECT_EQ(work({card(0, die), card(1)}), Status::hardware);
  EXPECT_EQ(folder.results().at(0)["res64"], prpRes64(2213));
  EXPECT_TRUE(folder.results().at(0).contains("proof"));
  EXPECT_TRUE(log.has("device 0 is dropped") && log.has("[1] 2213 resumes at 1000")) << log.text();
}

TEST_F(CrewTest, ALineThatFailsEverywhereCostsOnlyOneCard) {
  class Poisoned : public GmpEngineSource {
    std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override {
      if (exponent == 1009) throw Error(Status::hardware, "wrong answers");
      return GmpEngineSource::create(exponent, needs, caution);
    }
  };
  const auto open = [](Log&, const Stop&, const RunAlone&) { return Session{std::make_shared<Poisoned>()}; };
  assign({1009, 1013, 1019, 1021});
  EXPECT_EQ(work({{0, "a", false, open}, {1, "b", false, open}}), Status::hardware);
  EXPECT_EQ(folder.text("worktodo.txt"), "Test=1009\n");
}

TEST_F(CrewTest, ACardThatCannotBeOpenedIsDroppedUnlessItIsTheLast) {
  const CardSlot broken{
      .open = [](Log&, const Stop&, const RunAlone&) -> Session { throw Error(Status::noDevice, "gone"); }};
  assign({1009});
  expectError(Status::noDevice, "gone", [&] { work({broken}); });
  EXPECT_EQ(work({broken, card(1)}), Status::noDevice);
  EXPECT_EQ(devicesOfResults().size(), 1U);
}

TEST_F(CrewTest, AJobThatDoesNotFitItsShareRunsAlone) {
  folder.options.workers = 2;
  assign({1009, 1013});
  std::atomic<bool> refused = false;
  const auto refuseOnce = [&](u64) {
    if (!refused.exchange(true)) throw Error(Status::memory, "too little device memory");
  };
  EXPECT_EQ(work({card(0, refuseOnce)}), Status::ok);
  EXPECT_EQ(devicesOfResults().size(), 2U);
  EXPECT_TRUE(log.has("will have the device to itself"));
}

TEST_F(CrewTest, ByDefaultAGpuRunsSeveralTestsWhereThatIsMeasuredToPay) {
  assign({1009, 1013, 1019});
  CardSlot gpu = card(0, [](u64) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
  gpu.gpu = true;
  EXPECT_EQ(work({gpu}), Status::ok);
  EXPECT_EQ(devicesOfResults().size(), 3U);
  EXPECT_LT(log.text().find("starting an LL test of M1019"), log.text().find("is not prime")) << log.text();
}

TEST_F(CrewTest, StopAfterJobFinishesTheLineInHandAndTakesNoOther) {
  folder.options.stopAfter = StopAfter{};
  folder.options.wait = true;
  folder.write("worktodo.txt", "PRP=1,2,127,-1,0,1\nTest=521\n");
  EXPECT_EQ(work({card(0)}), Status::ok);
  EXPECT_EQ(folder.results().size(), 2U);
  EXPECT_EQ(folder.text("worktodo.txt"), "Test=521\n");
}

TEST_F(CrewTest, StopAfterATimeSavesAndExits) {
  folder.options.stopAfter = StopAfter{0.5};
  assign({44497});
  EXPECT_EQ(work({card(0, pause)}), Status::ok);
  EXPECT_EQ(folder.text("worktodo.txt"), "Test=44497\n");
  EXPECT_FALSE(listFolder(folder / "ll-44497").empty());
}

TEST_F(CrewTest, ARunningInstanceShowsItsStatusAndCanBeToldToEnd) {
  const WorkFolder files({folder.path()}, log);
  EXPECT_FALSE(tellRunningInstance(files, {}));
  folder.write("worktodo.txt", "PRP=9973\nPRP=9967\n");
  StatusReport seen;
  const auto watch = [&](u64) {
    if (log.has("will exit once")) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (seen.secondsLeft) return;
    seen = reportOn({folder.path()});
    EXPECT_TRUE(!seen.secondsLeft || tellRunningInstance(files, {}));
  };
  EXPECT_EQ(work({card(3, watch)}), Status::ok);
  EXPECT_TRUE(seen.running);
  ASSERT_EQ(seen.lines.size(), 2U);
  EXPECT_EQ(seen.lines[0].device, 3U);
  EXPECT_GT(seen.lines[0].fractionDone, 0);
  EXPECT_GT(seen.lines[1].secondsLeft, seen.lines[0].secondsLeft);
  EXPECT_EQ(folder.text("worktodo.txt"), "PRP=9967\n");
  EXPECT_NE(folder.text("status.html").find("is not running"), std::string::npos);
}

// The times are microseconds an iteration, for 1, 2, 3 and more tests.
TEST(Sharing, IsChosenOnlyWhereItGainsATenth) {
  const auto workersFor = [](const std::vector<double>& times) {
    return chooseSharing([&](u32 tests) {
             if (tests > times.size()) throw Error(Status::memory, "no room");
             return times[tests - 1];
           })
        .workers;
  };
  EXPECT_EQ(workersFor({10.5, 7.3, 6, 5.4}), 4U);
  EXPECT_EQ(workersFor({18.1, 12, 15, 18.3}), 2U);
  EXPECT_EQ(workersFor({5.4, 3.2, 3.15, 1.9, 0, 1.4, 0, 1.1}), 8U);
  EXPECT_EQ(workersFor({33.4, 31}), 1U);
  EXPECT_EQ(workersFor({39.8, 47.2}), 1U);
  EXPECT_EQ(workersFor({7.6}), 1U);
}

TEST(TimingGate, NoWorkerRunsOrTimesDuringAnothersTiming) {
  TimingGate gate;
  std::atomic<int> active = 0;
  std::atomic<int> timings = 0;
  const auto work = [&] {
    TimingGate::Pass pass(gate);
    pass.enter();
    for (int slice = 0; slice < 300; ++slice) {
      ++active;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      --active;
      if (slice % 30 == 0) {
        pass.alone([&] {
          EXPECT_EQ(active++, 0);
          pass.alone([] { std::this_thread::sleep_for(std::chrono::microseconds(500)); });
          EXPECT_EQ(--active, 0);
          ++timings;
        });
      }
      if (!pass.mustPause()) continue;
      pass.leave();
      pass.enter();
    }
    pass.leave();
  };
  {
    const std::jthread first(work);
    const std::jthread second(work);
    work();
  }
  EXPECT_EQ(timings, 30);
}

}  // namespace
}  // namespace nightjar
