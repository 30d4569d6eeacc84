// Every kind of job, through the real queue, under kills, signals and arithmetic faults. NIGHTJAR_KILLS sets the number
// of kills.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "base/hash.h"
#include "base/posix.h"
#include "base/stopwatch.h"
#include "support/child.h"
#include "support/faulty_engine.h"
#include "support/job_folder.h"
#include "support/known_jobs.h"
#include "support/log_capture.h"

namespace nightjar {
namespace {

std::vector<KnownJob> allJobs() { return {prpJob(), llJob(), certJob(), stage1Job(), stage2Job()}; }

void assign(JobFolder& folder, const std::vector<KnownJob>& jobs) {
  folder.options.proofPower = 3;
  std::string lines;
  for (const KnownJob& job : jobs) lines += job.line + "\n";
  writeCertStart(folder.path());
  folder.write("worktodo.txt", lines);
}

void expectEachResultOnce(const JobFolder& folder, const std::vector<KnownJob>& jobs) {
  const std::vector<nlohmann::json> results = folder.results();
  EXPECT_EQ(results.size(), jobs.size());
  EXPECT_EQ(folder.text("worktodo.txt"), "");
  for (const KnownJob& job : jobs) {
    const auto result =
        std::ranges::find_if(results, [&](const auto& each) { return each["exponent"] == job.exponent; });
    ASSERT_NE(result, results.end()) << job.line;
    EXPECT_EQ(result->at(job.key), job.value) << job.line;
    if (result->at("worktype") != "PRP-3") continue;
    EXPECT_EQ(result->at("proof").at("md5"), toHex(Hash::md5().add(folder.text("proof/1277-3.proof")).digest()));
  }
}

// The child raises `signal` at that product, if it gets so far.
Child workInChild(const JobFolder& folder, int signal, u64 atProduct) {
  return Child([&] {
    catchStopSignals();
    FaultyEngineSource engines;
    engines.faults.onProducts = [&](u64 products) {
      if (products == atProduct) static_cast<void>(std::raise(signal));
    };
    return static_cast<int>(folder.work(engines));
  });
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
  const char* asked = std::getenv("NIGHTJAR_KILLS");
  const int wanted = asked != nullptr ? std::stoi(asked) : 50;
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
      if (random() % 4 == 0) workInChild(folder, SIGTERM, 1 + random() % (products / 5)).wait();
      const bool byClock = random() % 2 == 0;
      Child child = workInChild(folder, SIGKILL, byClock ? 0 : 1 + random() % (products / 3));
      if (byClock) {
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::uniform_real_distribution(0.0, seconds / 4)(random)));
        child.signal(SIGKILL);
      }
      status = child.wait();
      ASSERT_TRUE(status == 0 || status == Child::killedBy(SIGKILL)) << status << log.text();
      kills += status != 0 ? 1 : 0;
    }
    expectEachResultOnce(folder, jobs);
    if (!firstProof) firstProof = folder.text("proof/1277-3.proof");
    EXPECT_EQ(folder.text("proof/1277-3.proof"), firstProof);
  }
  EXPECT_FALSE(log.has("damaged") || log.has(" EE ")) << log.text();
}

TEST(Survival, EverySignalStopsEveryKindOfJobAtACheckpoint) {
  const LogCapture log;
  for (const KnownJob& job : allJobs()) {
    const u64 products = productsOf({job});
    JobFolder folder;
    assign(folder, {job});
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      EXPECT_EQ(workInChild(folder, signal, products / 12).wait(), 0) << job.line;
      EXPECT_TRUE(folder.results().empty()) << log.text();
    }
    FaultyEngineSource engines;
    EXPECT_EQ(folder.work(engines), Status::ok);
    EXPECT_LT(engines.faults.products, products) << job.line;
    expectEachResultOnce(folder, {job});
  }
}

}  // namespace nightjar
