// Trial factoring and -hunt, from the options to the results file. M100043 has 200087, 9604129 and 47420383.
#include <nlohmann/json.hpp>
#include <sstream>

#include "gimps/peer_files.h"
#include "support/job_folder.h"
#include "support/task_folder.h"
#include "work/hunt.h"

namespace nightjar {
namespace {

class TfWork : public TaskFolder {
 protected:
  // Works through the queue, and returns a line for each result so far.
  std::vector<std::string> results() {
    EXPECT_EQ(workInFolder(options, engines, device.get()), Status::ok);
    std::vector<std::string> lines;
    std::istringstream text(readFileIfPresent(folder / "results.txt", 1 << 20).value_or(""));
    for (std::string line; std::getline(text, line);) {
      const auto json = nlohmann::json::parse(line);
      lines.push_back(json.at("worktype").get<std::string>() + ' ' + json.at("status").get<std::string>());
      if (json.at("worktype") != "TF") continue;
      for (const char* key : {"bitlo", "bithi", "rangecomplete", "factors"}) {
        if (json.contains(key)) lines.back() += ' ' + json.at(key).dump();
      }
    }
    return lines;
  }

  std::vector<std::string> resultsOf(std::string_view work) {
    replaceFile(folder / "worktodo.txt", work);
    auto lines = results();
    EXPECT_EQ(bytesOf(folder / "worktodo.txt"), "");
    return lines;
  }

  using Lines = std::vector<std::string>;
  std::unique_ptr<Device> device = openDevice({});
};

TEST_F(TfWork, FinishesTheLevelOfAFactorAndSkipsTheRest) {
  EXPECT_EQ(resultsOf("Factor=100043,18,60\nFactor=100043,26,30\nFactor=100043,1,17\n"),
            Lines({R"(TF F 18 24 true ["9604129"])", "TF NF 26 30 true", "TF NF 1 17 true"}));
  EXPECT_FALSE(pathExists(folder / "100043"));
}

// The product of 547103 and 2188409 has 41 bits, and escapes the sieve.
TEST_F(TfWork, OnlyAPrimeInsideTheRangeEndsTheSearch) {
  EXPECT_EQ(resultsOf("Factor=N/A,273551,40,42\n"), Lines({R"(TF F 40 42 true ["3402815233319"])"}));
}

TEST_F(TfWork, KnownFactorsNeitherEndTheSearchNorAreReported) {
  card = device.get();
  const auto result = finish<TfResult>(
      {.kind = Task::Kind::factor, .exponent = 10007, .knownFactors = {240169}, .bitLow = 1, .bitHigh = 40});
  EXPECT_EQ(result.factors, std::vector<mpz_class>{60282169});
  EXPECT_EQ(result.knownFactors, std::vector<mpz_class>{240169});
}

TEST_F(TfWork, AutoPrimeNetIsToldTheProgress) {
  EXPECT_EQ(tfProgressName(100043, 60, 62), "M100043_60-62_1000000.ckp");
  EXPECT_TRUE(tfProgressLine(100043, 60, 62, 0.25, 1.5)
                  .starts_with("M100043 60 62 1000000 nightjar-" NIGHTJAR_VERSION ": 249999 0 0 1500 "));
}

TEST_F(TfWork, CanGoOnAfterAFactor) {
  options.tfStop = TfStop::never;
  EXPECT_EQ(resultsOf("Factor=100043,1,30\n"), Lines({R"(TF F 1 30 true ["200087","9604129","47420383"])"}));
}

// The fixture stands after the first of the four classes of level 24, with 9604129 found.
TEST_F(TfWork, ResumesAVersion1Checkpoint) {
  copyIn("checkpoints/100043-000000021.tf-18-30", "100043/100043-000000021.tf-18-30");
  options.tfStop = TfStop::never;
  EXPECT_EQ(resultsOf("Factor=100043,18,30\n"), Lines({R"(TF F 18 30 true ["9604129","47420383"])"}));
  EXPECT_TRUE(logged.has("resumes at 21\n"));
  EXPECT_FALSE(logged.has("has the factor 9604129"));
}

TEST_F(TfWork, AStopAtAFactorReportsOnlyWhatWasSearched) {
  copyIn("checkpoints/100043-000000021.tf-18-30", "100043/100043-000000021.tf-18-30");
  options.tfStop = TfStop::factor;
  EXPECT_EQ(resultsOf("Factor=100043,18,30\n"), Lines({"TF NF 18 23 true", R"(TF F 23 24 false ["9604129"])"}));
}

TEST_F(TfWork, AHuntEndsAtTheFirstFactor) {
  options.command = Options::Command::hunt;
  options.task = Task{.exponent = 100043};
  EXPECT_EQ(results(), Lines({R"(TF F 0 18 true ["200087"])"}));
  EXPECT_TRUE(logged.has("starting a hunt of M100043"));
  EXPECT_TRUE(logged.has("starting trial factoring from 2^0 to 2^"));
  EXPECT_FALSE(logged.has(fmt::format("to 2^{} ", mostFactorBits(100043))));
}

TEST_F(TfWork, AHuntOfAPrimeRunsEveryStageOnceAcrossRestarts) {
  options.command = Options::Command::hunt;
  options.task = Task{.exponent = 9689, .tfBits = 15};
  options.iterations = 4000;
  Lines lines;
  int starts = 0;
  for (; lines.size() < 3 && starts < 20; ++starts) lines = results();
  EXPECT_GE(starts, 3);
  ASSERT_EQ(lines.size(), 3);
  EXPECT_TRUE(lines[0].starts_with("TF NF 15 ")) << lines[0];
  EXPECT_EQ(lines[1], "PM1 NF");
  EXPECT_EQ(lines[2], "PRP-3 P");
  EXPECT_EQ(listFolder(folder / "proof").size(), 1);
}

// A level of M136279841 that ends at 2^77 earns 112 GHz-days and holds a factor one time in 77, of which P-1 would find
// a good third. Against a test of 4.5 hours it is so worth about 130 s.
TEST(Hunt, GoesAsDeepAsPays) {
  EXPECT_EQ(tfDepthThatPays(136279841, 100'000, 120e-6), 77);
  EXPECT_EQ(tfDepthThatPays(136279841, 25'000, 120e-6), 75);
  EXPECT_EQ(tfDepthThatPays(136279841, 25'000, 240e-6), 76);
}

}  // namespace
}  // namespace nightjar
