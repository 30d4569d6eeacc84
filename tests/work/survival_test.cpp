// Every kind of job, through the real queue, under kills, signals and arithmetic faults. NIGHTJAR_KILLS sets the number
// of kills.
#include <gtest/gtest.h>

#include <random>

#include "base/hash.h"
#include "base/stopwatch.h"
#include "support/child.h"
#include "support/faulty_engine.h"
#include "support/job_folder.h"
#include "support/known_jobs.h"
#include "support/log_capture.h"

namespace nightjar {
namespace {

std::vector<KnownJob> allJobs() {
  return {prpJob(), llJob(), certJob(), stage1Job(), stage2Job(), ecmJob(), curvesJob()};
}

constexpr int suddenDeath = -1;  // in place of a signal

const Role worker("worker", [](const Arguments& arguments) {
  FileLog log(fs::path(arguments[0]) / "child.log");
  static Stop stop;
  catchStopSignals(stop);
  FaultyEngineSource engines;
  engines.faults.onProducts = [signal = std::stoi(arguments[1]), atProduct = std::stoull(arguments[2])](u64 products) {
    if (products != atProduct) return;
    if (signal == suddenDeath) dieNow();
    raiseStop(signal);
    while (!stop.requested()) std::this_thread::yield();
  };
  replaceFile(fs::path(arguments[0]) / "started", "");
  const Options options{.dir = arguments[0], .proofPower = 3};
  return static_cast<int>(workOnCards(options, {cardOf(engines)}, stop, log));
});

// The child raises `signal` at that product, if it gets so far.
Child workInChild(const JobFolder& folder, int signal, u64 atProduct) {
  return worker.start({folder.path().string(), std::to_string(signal), std::to_string(atProduct)});
}

u64 productsOf(const std::vector<KnownJob>& jobs) {
  JobFolder folder;
  assign(folder, jobs);
  FaultyEngineSource engines;
  folder.work(engines);
  return engines.faults.products;
}

}  // namespace

// Half of the kills come by the clock, which mostly finds the program at the disk, and half in the arithmetic.
TEST(Survival, KillsAtRandomMomentsLoseAndDoubleNothing) {
  const int wanted = std::stoi(environmentVariable("NIGHTJAR_KILLS").value_or("50"));
  const LogCapture log;
  std::vector<KnownJob> jobs = allJobs();
  const Stopwatch watch;
  const u64 products = productsOf(jobs);
  const double seconds = watch.seconds();

  std::mt19937_64 random(2024);
  std::optional<std::string> firstProof;
  for (int kills = 0; kills < wanted && !HasFailure();) {
    JobFolder folder;
    std::ranges::shuffle(jobs, random);
    assign(folder, jobs);
    for (int status = -1; status != 0;) {
      // Jobs this short save only at the end of a stage, unless they are stopped within one.
      if (random() % 4 == 0) workInChild(folder, stopSignals()[0], 1 + random() % (products / 5)).wait();
      removePath(folder / "started");
      const bool byClock = random() % 2 == 0;
      Child child = workInChild(folder, suddenDeath, byClock ? 0 : 1 + random() % (products / 3));
      if (byClock) {
        while (child.running() && !pathExists(folder / "started")) std::this_thread::yield();
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::uniform_real_distribution(0.0, seconds / 4)(random)));
        child.kill();
      }
      status = child.wait();
      ASSERT_TRUE(status == 0 || status == Child::killed) << status << folder.text("child.log");
      kills += status != 0 ? 1 : 0;
    }
    expectEachResultOnce(folder, jobs);
    if (!firstProof) firstProof = folder.text("proof/1277-3.proof");
    EXPECT_EQ(folder.text("proof/1277-3.proof"), firstProof);
    const std::string text = folder.text("child.log");
    EXPECT_TRUE(text.find("damaged") == std::string::npos && text.find(" EE ") == std::string::npos) << text;
  }
}

TEST(Survival, EverySignalStopsEveryKindOfJobAtACheckpoint) {
  const LogCapture log;
  for (const KnownJob& job : allJobs()) {
    const u64 products = productsOf({job});
    JobFolder folder;
    assign(folder, {job});
    for (const int signal : stopSignals()) {
      EXPECT_EQ(workInChild(folder, signal, products / 12).wait(), 0) << job.line;
      EXPECT_TRUE(folder.results().empty()) << folder.text("child.log");
    }
    FaultyEngineSource engines;
    EXPECT_EQ(folder.work(engines), Status::ok);
    EXPECT_LT(engines.faults.products, products) << job.line;
    expectEachResultOnce(folder, {job});
  }
}

}  // namespace nightjar
