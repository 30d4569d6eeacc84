#include "work/pm1_work.h"

#include <gmock/gmock.h>

#include "algo/pm1/stage2_paired.h"
#include "math/pm1/power_smooth.h"
#include "store/pm1_files.h"
#include "support/expect_error.h"
#include "support/job_folder.h"
#include "support/reference.h"
#include "support/task_folder.h"

namespace nightjar {
namespace {

using Factors = std::vector<mpz_class>;
using Stage2Method = Options::Stage2;

// Its factor has k = 2^2 * 379 * 6689.
constexpr u32 pm1Exponent = 3697;
const mpz_class pm1Factor = 74979034457_mpz;
constexpr u64 pm1SpectrumBytes = 8 * ceilDiv(pm1Exponent, 64);

Task pminus1(u64 b1, u64 b2, u32 exponent = pm1Exponent) {
  return {.kind = Task::Kind::pminus1, .exponent = exponent, .b1 = b1, .b2 = b2};
}

// A driver that refuses more than it has promised.
class GrudgingSource : public GmpEngineSource {
 public:
  u32 mostSpectra = 0;

  std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override {
    if (needs.spectra > mostSpectra) throw Error(Status::memory, "out of resources");
    return GmpEngineSource::create(exponent, needs, caution);
  }
};

// Makes any stage 2 look long.
class SlowSource : public GmpEngineSource {
 public:
  Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) override {
    Estimate slow = GmpEngineSource::estimate(exponent, needs, caution);
    slow.secondsPerSquaring = 1;
    return slow;
  }
};

class Pm1Work : public TaskFolder {
 protected:
  void limitMemory(u64 bytes) { engines = FaultyEngineSource(options.maxAllocBytes = bytes); }

  void expectFactor(const Task& task = pminus1(379, 6689)) {
    const auto result = finish<Pm1Result>(task);
    EXPECT_THAT(result.factors, testing::Contains(pm1Factor));
    EXPECT_EQ(result.b2, task.b2);
  }

  void stopAfter(u64 products, const Task& task) {
    stopAtProduct = engines.faults.products + products;
    EXPECT_THROW(run(task), Stopped);
    stopAtProduct = Faults::never;
  }

  u64 productsOf(const std::function<void()>& action) {
    const u64 before = engines.faults.products;
    action();
    return engines.faults.products - before;
  }

  Pm1Files files() const { return {testLog(), folder / "3697", pm1Exponent}; }
  void startOver() { removePath(folder / std::to_string(pm1Exponent)); }
};

}  // namespace

TEST_F(Pm1Work, Stage1FindsAFactorAtItsBoundAndNotBelowAndAStage2ThatRanIsReported) {
  EXPECT_TRUE(finish<Pm1Result>(pminus1(462, 462, 2017)).factors.empty());
  const auto result = finish<Pm1Result>(pminus1(463, 500, 2017));
  EXPECT_EQ(result.factors, Factors{9338711});
  EXPECT_EQ(result.b2, 500);
}

TEST_F(Pm1Work, AFactorFromStage1CancelsALongStage2) {
  SlowSource slow;
  source = &slow;
  const auto result = finish<Pm1Result>(pminus1(463, 30'000'000, 2017));
  EXPECT_EQ(result.factors, Factors{9338711});
  EXPECT_EQ(result.b2, 463);
  EXPECT_FALSE(logged.has("100.00%, "));
}

TEST_F(Pm1Work, SplitsATinyNumberAndReportsNeitherKnownFactorsNorAPrime) {
  Task task = pminus1(10, 100, 29);
  EXPECT_EQ(finish<Pm1Result>(task).factors, (Factors{233, 1103, 2089}));
  task.knownFactors = {1103};
  EXPECT_EQ(finish<Pm1Result>(task).factors, (Factors{233, 2089}));
  for (const u32 prime : {3U, 13U, 31U}) EXPECT_TRUE(finish<Pm1Result>(pminus1(400, 500, prime)).factors.empty());
}

TEST_F(Pm1Work, LargerBoundsExtendWhatWasKept) {
  EXPECT_TRUE(finish<Pm1Result>(pminus1(300, 300)).factors.empty());
  EXPECT_LT(productsOf([&] { finish<Pm1Result>(pminus1(379, 379)); }), 300);
  const mpz_class x = powerMod(3, 2 * pm1Exponent * powerSmooth(379), pm1Exponent);
  EXPECT_TRUE(files().kept(379).value().x == x);

  const u64 most = productsOf([&] { EXPECT_TRUE(finish<Pm1Result>(pminus1(379, 6000)).factors.empty()); });
  Task known = pminus1(379, 6689);
  known.knownFactors = {pm1Factor};
  EXPECT_LT(productsOf([&] { EXPECT_EQ(finish<Pm1Result>(known).knownFactors, known.knownFactors); }), most / 2);
  EXPECT_EQ(productsOf([&] { finish<Pm1Result>(known); }), 0);
  EXPECT_EQ(allFiles().size(), 1);
  expectFactor(pminus1(379, 8000));
  EXPECT_TRUE(allFiles().empty()) << "a factor ends the search";

  EXPECT_TRUE(finish<Pm1Result>(pminus1(378, 378)).factors.empty());
}

TEST_F(Pm1Work, ResumesAnywhereUnderOtherMemoryAndTheOtherMethod) {
  for (const Stage2Method first : {Stage2Method::paired, Stage2Method::poly}) {
    for (const u64 products : {100U, 700U, 1000U}) {
      options.stage2 = first;
      limitMemory(40 * pm1SpectrumBytes);
      stopAfter(products, pminus1(379, 6689));
      options.stage2 = first == Stage2Method::poly ? Stage2Method::paired : Stage2Method::poly;
      limitMemory(25 * pm1SpectrumBytes);
      expectFactor();
      startOver();
    }
  }
  EXPECT_TRUE(logged.has("resumes at"));
}

// Dropping the outcome is what a kill during the last GCD does.
TEST_F(Pm1Work, AKillDuringTheLastGcdLosesNothing) {
  run(pminus1(379, 6689));
  removePath(folder / "3697/3697-000000379.pm1");
  EXPECT_EQ(productsOf([&] { run(pminus1(379, 6689)); }), 0);
  expectFactor(pminus1(379, 7000));
}

TEST_F(Pm1Work, AZeroReadAnywhereIsRetried) {
  expectFactor();
  const u64 reads = engines.faults.reads;
  for (u64 at = 0; at < reads; ++at) {
    startOver();
    engines.faults = {.zeroAtRead = at};
    expectFactor();
  }
  EXPECT_TRUE(logged.has("the check failed"));
}

TEST_F(Pm1Work, ADamagedCheckpointIsNotBelieved) {
  run(pminus1(379, 6000));
  for (const auto& [name, bytes] : allFiles()) flipByte(name, bytes.size() / 2);
  expectFactor();
  EXPECT_TRUE(logged.has("is damaged"));
}

TEST_F(Pm1Work, Stage2ThatCannotFitIsRefusedBeforeStage1) {
  limitMemory(8 * pm1SpectrumBytes - 1);
  expectError(Status::memory, "it needs -maxAlloc 1", [&] { run(pminus1(379, 6689)); });
  EXPECT_EQ(engines.faults.products, 0);

  const auto result = finish<Pm1Result>({.kind = Task::Kind::pfactor, .exponent = pm1Exponent, .b1 = 379});
  EXPECT_EQ(result.b2, result.b1);
  EXPECT_TRUE(logged.has("so only stage 1 runs"));

  limitMemory(8 * pm1SpectrumBytes);
  expectFactor();
}

// As when another program holds the card's memory for a while.
TEST_F(Pm1Work, AStage2InHandIsNotDroppedForLackOfMemory) {
  const Task task{.kind = Task::Kind::pfactor, .exponent = pm1Exponent, .b1 = 379};
  run(pminus1(379, 6689));
  removePath(folder / "3697/3697-000000379.pm1");
  limitMemory(8 * pm1SpectrumBytes - 1);
  expectError(Status::memory, "it needs -maxAlloc 1", [&] { finish<Pm1Result>(task); });

  limitMemory(8 * pm1SpectrumBytes);
  EXPECT_THAT(finish<Pm1Result>(task).factors, testing::Contains(pm1Factor));
}

TEST_F(Pm1Work, AJobForStage1AloneLeavesAStage2InHand) {
  const Task both = pminus1(379, 6689);
  const auto inHand = [&] { return files().hasStage2Checkpoints(); };
  stopAfter(1200, both);
  ASSERT_TRUE(inHand());
  EXPECT_TRUE(finish<Pm1Result>(pminus1(379, 379)).factors.empty());
  EXPECT_TRUE(inHand());
  expectFactor(both);
  EXPECT_FALSE(inHand());
}

TEST_F(Pm1Work, AFailedAllocationLeadsToASmallerPlan) {
  GrudgingSource grudging;
  source = &grudging;
  const auto attempt = [&](u32 mostSpectra) {
    startOver();
    grudging.mostSpectra = mostSpectra;
    return run(pminus1(379, 6689));
  };
  for (const u32 most : {3U, 4U, 7U}) {
    EXPECT_THAT(std::get<Pm1Result>(attempt(most).results.at(0).details).factors, testing::Contains(pm1Factor));
  }
  EXPECT_TRUE(logged.has("needs a smaller plan"));
  expectError(Status::memory, "the driver refuses", [&] { attempt(2); });
}

TEST_F(Pm1Work, B2StartSkipsPrimesForThisRunOnly) {
  Task task = pminus1(379, 9000);
  task.b2Start = 8000;
  EXPECT_LT(productsOf([&] { EXPECT_EQ(finish<Pm1Result>(task).b2, 9000); }), 1300);
  EXPECT_THAT(resultJson(run(task).results.at(0), {}), testing::HasSubstr(R"("B1":379,"B2":9000,"B2-start":8000,)"));
  expectFactor();
}

TEST_F(Pm1Work, WhatWasKeptGoesWithAFinishedTest) {
  options.proofPower = 0;
  finish<Pm1Result>(pminus1(20, 20, 1277));
  EXPECT_EQ(allFiles().size(), 1);
  finish<PrpResult>({.exponent = 1277});
  EXPECT_TRUE(allFiles().empty());
  finish<Pm1Result>(pminus1(20, 20, 1277));
  finish<LlResult>({.kind = Task::Kind::ll, .exponent = 1277});
  EXPECT_TRUE(allFiles().empty());
}

TEST_F(Pm1Work, Stage1IsNotDeletedWhileItCannotBeKept) {
  createFolder(folder / "3697/3697-000000300.pm1.tmp");
  finish<Pm1Result>(pminus1(300, 300));
  EXPECT_EQ(productsOf([&] { finish<Pm1Result>(pminus1(300, 300)); }), 0);
}

// Pairing the primes of such a range takes the CPU many seconds, which a stop must not wait for.
TEST_F(Pm1Work, AWideLegIsPlannedWhileSlicesGoOnEnding) {
  const mpz_class x = 5;
  const PairedShape shape{4, 1, 1};
  GmpEngine engine(pm1Exponent, PairedStage2::needs(shape));
  EXPECT_FALSE(countProducts({.done = 1000}, 200'000'000, shape).exact);
  PairedStage2 job(engine, x, maxB2, stage2Start(x, pm1Exponent, 1000), shape);
  job.advance(1'000'000);
  EXPECT_EQ(coverageOf(job.check({}).state).owed.size(), 0);
}

TEST_F(Pm1Work, ChosenBoundsSurviveAChangeOfMemory) {
  const Task task{.kind = Task::Kind::pfactor, .exponent = pm1Exponent, .tfBits = 30, .testsSaved = 100};
  stopAfter(50, task);
  const u64 b1 = files().unfinishedB1s().at(0);
  limitMemory(8 * pm1SpectrumBytes);
  EXPECT_EQ(finish<Pm1Result>(task).b1, b1);
  EXPECT_TRUE(logged.has("resumes at") && logged.has("% chance of a factor"));
}

TEST_F(Pm1Work, StoredCheckpointsResume) {
  const u64 whole = productsOf([&] { expectFactor(); });
  for (const char* name : {"stage1", "extension", "paired", "poly"}) {
    startOver();
    copyIn(fs::path("checkpoints/stopped-pm1") / name, "3697");
    EXPECT_LT(productsOf([&] { expectFactor(); }), whole - 100) << name;
  }
  for (const char* position : {"255", "127", "441", "78"})
    EXPECT_TRUE(logged.has(fmt::format("resumes at {},", position)));
  EXPECT_FALSE(logged.has("damaged") || logged.has("EE"));
}

TEST(Pm1Queue, AFactorEndsATestAndNoFactorLeadsToIt) {
  const LogCapture logged;
  JobFolder folder;
  folder.write("worktodo.txt",
               "B1=379,B2=6689;PRP=1,2,3697,-1,30,1\nB1=100,B2=1000;PRP=1,2,1277,-1,30,1\nTest=521,30,0\n"
               "Pminus1=1,2,3697,-1,379,6689,30,\"74979034457\"\n");
  folder.options.proofPower = 0;
  GmpEngineSource engines;
  ASSERT_EQ(folder.work(engines), Status::ok);
  std::multiset<std::string> results;
  for (const nlohmann::json& result : folder.results()) {
    results.insert(fmt::format("{} {} {} {}", result["exponent"].get<u32>(), result["worktype"].get<std::string>(),
                               result["status"].get<std::string>(), result.value("B2", 0) > 0));
  }
  EXPECT_THAT(results, testing::ElementsAre("1277 PM1 NF true", "1277 PRP-3 C false", "3697 PM1 F true",
                                            "3697 PM1 NF true", "521 LL P false", "521 PM1 NF true"));
  EXPECT_EQ(folder.text("worktodo.txt"), "");
}

}  // namespace nightjar
