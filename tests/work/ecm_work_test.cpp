#include <gmock/gmock.h>

#include <random>
#include <regex>
#include <set>

#include "algo/ecm/stage1.h"
#include "gimps/work_line.h"
#include "support/ecm_curves.h"
#include "support/expect_error.h"
#include "support/job_folder.h"
#include "support/task_folder.h"

namespace nightjar {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

Task ecmTask(std::string_view fields) {
  return parseWorkLine(fmt::format("ECM2=1,2,{}", fields)).task.value_or(Task{});
}

// Of a number whose residues take 160 bytes, as those of M1277 do.
constexpr u64 bytesOfRegisters(u64 registers) { return 160 * registers; }

class EcmWork : public TaskFolder {
 protected:
  std::vector<EcmResult> results(const Task& task) {
    const Outcome outcome = run(task);
    for (const fs::path& leftover : outcome.leftovers) removePath(leftover);
    std::vector<EcmResult> all;
    all.reserve(outcome.results.size());
    for (const Result& result : outcome.results) all.push_back(std::get<EcmResult>(result.details));
    return all;
  }

  void stopAfter(const Task& task, u64 products) {
    stopAtProduct = engines.faults.products + products;
    EXPECT_THROW(run(task), Stopped);
    stopAtProduct = Faults::never;
  }

  // Each line without the program's name and what follows it.
  static std::multiset<std::string> curvesIn(const std::string& text) {
    std::multiset<std::string> lines;
    for (const std::string_view line : splitLines(text)) lines.emplace(line.substr(0, line.find(" PROGRAM=")));
    return lines;
  }

  std::multiset<std::string> takeSavedCurves() const {
    std::string text;
    for (const fs::path& file : listFolder(folder / "saved")) text += bytesOf(file);
    removePath(folder / "saved");
    return curvesIn(text);
  }
};

}  // namespace

TEST_F(EcmWork, ListedCurvesFindTheirFactorsAtTheirBoundsAndNotBefore) {
  u32 tried = 0;
  for (auto [task, factor] : listedCurves()) {
    if (task.exponent > 7001 || task.b1 > 1000) continue;
    ++tried;
    const auto found = finish<EcmResult>(task);
    EXPECT_THAT(found.factors, Contains(factor)) << task.exponent;
    EXPECT_EQ(found.stage, task.b2 > task.b1 ? 2 : 1);
    EXPECT_EQ(found.sigma, task.sigma);
    EXPECT_EQ(found.curves, 1);
    if (task.b2 == task.b1) task.b1 = task.b1.value_or(0) - 1;
    task.b2 = task.b1;
    EXPECT_THAT(finish<EcmResult>(task).factors, Not(Contains(factor))) << task.exponent;
  }
  EXPECT_EQ(tried, 5);
}

TEST_F(EcmWork, Stage1IsSavedAsGmpEcmSavesIt) {
  options.ecmSave = "saved";
  EXPECT_EQ(finish<EcmResult>(ecmTask("1277,-1,1000,1000,3,1234567890123")).curves, 3);
  const std::string theirs = bytesOf(testData("ecm/gmp-ecm.save"));
  EXPECT_EQ(takeSavedCurves(), curvesIn(std::regex_replace(theirs, std::regex("N=2\\^1277-1"), "N=(2^1277-1)")));
}

// 2^113 - 1 = 3391 * 23279 * 65993 * 1868569 * 1066818132868207, and 2^67 - 1 = 193707721 * 761838257287.
TEST_F(EcmWork, FactorsAreSplitAndNeitherKnownOnesNorTheNumberAreReported) {
  EXPECT_THAT(finish<EcmResult>(ecmTask("113,-1,2000,200000,1,7,\"23279,1066818132868207\"")).factors,
              ElementsAre(3391, 65993, 1868569));
  EXPECT_THAT(finish<EcmResult>(ecmTask("11,-1,100,100,1,23")).factors, ElementsAre(23, 89));
  for (const char* prime : {"13,-1,1000,2000,3", "67,-1,2000,20000,9,7,\"193707721\""}) {
    const auto nothing = finish<EcmResult>(ecmTask(prime));
    EXPECT_TRUE(nothing.factors.empty());
    EXPECT_EQ(nothing.curves, ecmTask(prime).curves);
  }
}

TEST_F(EcmWork, EachCurveWithAFactorOfItsOwnHasAResultThatCanBeRepeated) {
  const std::vector<EcmResult> all = results(ecmTask("113,-1,30,30,60,300"));
  ASSERT_GT(all.size(), 1U);
  u64 curves = 0;
  std::set<mpz_class> seen;
  for (const EcmResult& result : all) {
    curves += result.curves;
    const auto alone = finish<EcmResult>(ecmTask(fmt::format("113,-1,30,30,1,{}", result.sigma)));
    EXPECT_THAT(alone.factors, testing::IsSupersetOf(result.factors));
    for (const mpz_class& factor : result.factors) EXPECT_TRUE(seen.insert(factor).second);
  }
  EXPECT_EQ(curves, 60);
}

TEST_F(EcmWork, AFindEndsTheLineAndAKnownFactorDoesNot) {
  engines.allow(352 * 11 * 3);  // two curves at once
  const auto found = finish<EcmResult>(ecmTask("2803,-1,659,659,1000,225335371045066"));
  EXPECT_EQ(found.sigma, 225335371045067);
  EXPECT_LE(found.curves, 6);
  EXPECT_EQ(found.curves % 2, 0);
  Task task = ecmTask("2803,-1,659,659,3,225335371045067");
  task.knownFactors = found.factors;
  const auto nothing = finish<EcmResult>(task);
  EXPECT_TRUE(nothing.factors.empty());
  EXPECT_EQ(nothing.curves, 3);
}

TEST_F(EcmWork, StopsInBothStagesWithOtherBatchSizesRunEachCurveOnce) {
  options.ecmSave = "saved";
  const Task task = ecmTask("1277,-1,60,3000,9,1000");
  finish<EcmResult>(task);
  const std::multiset<std::string> whole = takeSavedCurves();
  ASSERT_EQ(whole.size(), 9U);
  const u64 products = engines.faults.products;

  for (const u64 stoppedAt : {products / 8, products * 3 / 4}) {
    engines.allow(mebibyte);
    stopAfter(task, stoppedAt);
    for (const u64 lanes : {4, 2, 6}) {
      engines.allow(bytesOfRegisters(21 * lanes));
      stopAfter(task, 500);
    }
    EXPECT_EQ(finish<EcmResult>(task).curves, 9);
    EXPECT_EQ(takeSavedCurves(), whole);
  }
  EXPECT_TRUE(logged.has("stage 1:") && logged.has("stage 2:") && !logged.has("EE"));
}

TEST_F(EcmWork, RandomSigmasDifferAndTheNumberOfCurvesMayChangeOnTheWay) {
  options.ecmSave = "saved";
  engines.allow(bytesOfRegisters(11 * 4));
  std::set<std::string> all;
  for (int run = 0; run < 2; ++run) {
    stopAfter(ecmTask("1277,-1,30,30,7"), 500);
    EXPECT_EQ(finish<EcmResult>(ecmTask("1277,-1,30,30,10")).curves, 10);
    all.merge(takeSavedCurves());
  }
  EXPECT_EQ(all.size(), 20U);
}

// In the duplicate or the curve that it repeats, and zeros for a whole read.
TEST_F(EcmWork, FaultsInBothStagesAreCaughtAndCountNoCurveTwice) {
  options.ecmSave = "saved";
  const Task task = ecmTask("1277,-1,30,400,4,1000");
  engines.allow(bytesOfRegisters(21 * 3));
  finish<EcmResult>(task);
  const std::multiset<std::string> whole = takeSavedCurves();
  const u64 products = engines.faults.products;
  const u64 reads = engines.faults.reads;

  std::mt19937_64 random(3);
  constexpr u32 rounds = 40;
  for (u32 round = 0; round < rounds; ++round) {
    engines.faults = {.bit = static_cast<u32>(random()), .lane = round % 2 == 0 ? 0U : ~0U};
    if (round < reads) {
      engines.faults.zeroAtRead = round;
    } else {
      (round % 3 == 0 ? engines.faults.zeroAtProduct : engines.faults.flipAtProduct) = random() % products;
    }
    const auto result = finish<EcmResult>(task);
    EXPECT_TRUE(result.curves == 4 && result.factors.empty());
    EXPECT_EQ(takeSavedCurves(), whole) << round;
  }
  const std::string text = logged.text();
  const auto isError = [](std::string_view line) { return line.find(" EE ") != std::string_view::npos; };
  EXPECT_GE(std::ranges::count_if(splitLines(text), isError), rounds - 4);  // a walk's last points are never used
}

TEST_F(EcmWork, TooLittleMemoryIsSaidAndAGrudgingDriverGetsSmallerBatches) {
  engines.allow(bytesOfRegisters(21 * 2) - 1);
  expectError(Status::memory, "-maxAlloc", [&] { run(ecmTask("1277,-1,30,400,9")); });
  engines.allow(mebibyte);
  engines.mostLanes = 3;
  EXPECT_EQ(finish<EcmResult>(ecmTask("1277,-1,30,400,9")).curves, 9);
}

TEST_F(EcmWork, StoredCheckpointsOfBothStagesResume) {
  const Task task = ecmTask("3697,-1,512,12421,3,272442147753596");
  for (const char* stage : {"stage1", "stage2"}) {
    copyIn(fs::path("checkpoints/stopped-ecm") / stage, "3697");
    engines.faults = {};
    const auto found = finish<EcmResult>(task);
    EXPECT_THAT(found.factors, Contains(big(74979034457)));
    EXPECT_EQ(found.sigma, 272442147753598);
    EXPECT_LT(engines.faults.products, EcmStage1::countProducts(512));
  }
}

TEST(EcmQueue, EqualLinesEachRunTheirOwnCurvesEvenWhereFilesAreKept) {
  const LogCapture logged;
  JobFolder folder;
  folder.options.keepFiles = true;
  folder.options.ecmSave = "saved";
  folder.write("worktodo.txt", "ECM=1,2,1277,-1,20,0,2\nECM=1,2,1277,-1,20,0,2\nECM2=1,2,1277,-1,20,0,1\n");
  GmpEngineSource engines;
  EXPECT_EQ(folder.work(engines), Status::ok);
  EXPECT_EQ(listFolder(folder / "saved").size(), 3U);
  std::vector<u64> curves;
  for (const nlohmann::json& result : folder.results()) {
    curves.push_back(result.at("curves"));
    EXPECT_EQ(result.at("status"), "NF");
    EXPECT_GT(result.at("b2"), result.at("b1"));
  }
  EXPECT_THAT(curves, ElementsAre(2, 2, 1));
  EXPECT_TRUE(logged.has("of the 10-digit level"));
}

}  // namespace nightjar
