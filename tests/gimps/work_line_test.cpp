#include "gimps/work_line.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "support/system/system.h"
#include "support/text_properties.h"

namespace nightjar {
namespace {

std::vector<nlohmann::json> lineVectors() {
  const std::string text = readFile(TEST_DATA "/work/lines.jsonl", 1 << 20);
  std::vector<nlohmann::json> vectors;
  for (const std::string_view line : splitLines(text)) vectors.push_back(nlohmann::json::parse(line));
  return vectors;
}

nlohmann::json describeLine(const WorkLine& line) {
  if (line.refusal && line.refusal->cause == "foreign") return {{"outcome", "foreign"}};
  if (line.refusal) return {{"outcome", "refuse"}, {"cause", line.refusal->cause}};
  if (!line.task) return {{"outcome", "skip"}};
  const Task& task = *line.task;
  constexpr std::array kinds = {"PRP", "LL", "CERT", "PFACTOR", "PMINUS1", "FACTOR", "ECM"};
  nlohmann::json json = {{"outcome", "task"}, {"exponent", task.exponent}, {"aid", nullptr}};
  json["kind"] = kinds.at(static_cast<std::size_t>(task.kind));
  const auto put = [&](const char* key, const auto& value) {
    if (value) json[key] = *value;
  };
  put("tf_bits", task.tfBits);
  put("tests_saved", task.testsSaved);
  put("pm1_done", task.pm1Done);
  put("B1", task.b1);
  put("B2", task.b2);
  put("B2_start", task.b2Start);
  if (!task.aid.empty()) json["aid"] = task.aid;
  if (task.doubleCheck) json["double_check"] = true;
  if (task.squarings != 0) json["squarings"] = task.squarings;
  if (task.bitHigh != 0) json["bits"] = {task.bitLow, task.bitHigh};
  for (const mpz_class& factor : task.knownFactors) json["known_factors"].push_back(factor.get_str());
  return json;
}

std::string causeOf(std::string_view line) { return parseWorkLine(line).refusal.value_or(Refusal{"none"}).cause; }

Task taskOfLine(std::string_view line) { return parseWorkLine(line).task.value_or(Task{}); }

TEST(WorkLine, EveryVectorIsReadAsExpected) {
  const std::vector<nlohmann::json> vectors = lineVectors();
  ASSERT_EQ(vectors.size(), 75U);
  for (const nlohmann::json& vector : vectors) {
    nlohmann::json expected = vector["expect"];
    expected.erase("base");  // a task has only one possible base and residue type
    expected.erase("residue_type");
    if (expected["outcome"] == "skip") expected.erase("cause");
    if (expected.value("B2", 1) == 0) expected["B2"] = 100 * expected["B1"].get<u64>();
    EXPECT_EQ(describeLine(parseWorkLine(vector["line"].get<std::string>())), expected) << vector["line"];
  }
}

TEST(WorkLine, ALineIsFoundAgainAfterAutoPrimeNetRewritesIt) {
  for (const nlohmann::json& vector : lineVectors()) {
    const std::optional<Task> task = parseWorkLine(vector["line"].get<std::string>()).task;
    const nlohmann::json& rewritten = vector["autoprimenet_rewrites_as"];
    if (!task || rewritten.is_null()) continue;
    EXPECT_TRUE(findWorkLine({rewritten.get<std::string>()}, *task)) << rewritten;
  }
}

TEST(WorkLine, EcmHasPrime95sDefaultsAndLimits) {
  const auto inFull = [](std::string_view line) { return formatWorkLine(taskOfLine(line)); };
  EXPECT_EQ(inFull("ecm=1,2,1277,-1,50k"), "ECM2=N/A,1,2,1277,-1,50000,0,100");
  EXPECT_EQ(inFull("ECM2=1,2,11,-1,500,1,7,0,\"23\""), "ECM2=N/A,1,2,11,-1,500,500,7,\"23\"");
  EXPECT_EQ(inFull("ECM2=1,2,11,-1,5,9,1,18000000000000000001"), "ECM2=N/A,1,2,11,-1,5,9,1,18000000000000000001");
  EXPECT_FALSE(sameWork(taskOfLine("ECM2=1,2,11,-1,500"), taskOfLine("ECM2=1,2,11,-1,600")));
  for (const char* fields : {"1", "50,99,0", "50,99,1,5", "50,99,1,99999999999999999999", "50,1e14", "50,0,10000001"})
    EXPECT_EQ(causeOf(fmt::format("ECM2=1,2,1277,-1,{}", fields)), "bounds") << fields;
  EXPECT_EQ(causeOf("ECM2=1,2,4096,1,50000"), "not-mersenne");
  EXPECT_EQ(causeOf("ECM2=1,2,1275,-1,50000"), "exponent-not-prime");
  EXPECT_EQ(causeOf("ECM2=1,2,1277,-1"), "syntax");
}

TEST(WorkLine, ExponentsAreNeverWrappedOrReplaced) {
  for (const u32 exponent : {3U, 127U, 521U, 44497U, 2000000011U}) {
    EXPECT_EQ(taskOfLine("PRP=" + std::to_string(exponent)).exponent, exponent);
  }
  for (const u32 exponent : {2147483659U, 4294967291U}) {
    EXPECT_EQ(taskOfLine(fmt::format("Factor={},60,61", exponent)).exponent, exponent);
    const std::string line = fmt::format("PRP={}", exponent);
    EXPECT_TRUE(onWindows ? causeOf(line) == "exponent-range" : taskOfLine(line).exponent == exponent);
  }
  if (onWindows) {
    EXPECT_EQ(causeOf("Pminus1=1,2,127,-1,3000000000,0"), "bounds");
  }
  EXPECT_EQ(causeOf("PRP=77936867"), "exponent-not-prime");
  EXPECT_EQ(causeOf("PRP=4294967423"), "exponent-range");            // 2^32 + 127
  EXPECT_EQ(causeOf("PRP=18446744073709551743"), "exponent-range");  // 2^64 + 127
  EXPECT_EQ(causeOf("Test=2"), "exponent-range");
  EXPECT_EQ(causeOf("Test=43,112,609"), "syntax");
}

TEST(WorkLine, WhatCannotBeDoneAsAskedIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"PRP=1,2,11,-1,\"23,89\"", "not-a-factor"},
      {"PRP=1,2,11,-1,\"1\"", "not-a-factor"},
      {"PRP=1,2,11,-1,\"23,23\"", "not-a-factor"},
      {"PRP=1,2,127,-1,nan,0", "syntax"},
      {"Test=11,60,1,\"23\"", "syntax"},
      {"B1=1000;Pminus1=1,2,127,-1,10,100", "syntax"},
      {"B1=10,B1=20;Pfactor=127", "syntax"},
      {"B1=1;Pfactor=127", "bounds"},
      {"Pminus1=1,2,127,-1,4000000001,0", "bounds"},
      {"Pminus1=1,2,127,-1,10,99999999999999999999999", "bounds"},
      {"Cert=1,2,127,-1,0", "bounds"},
      {"Factor=997,20,30", "exponent-range"},
      {"Factor=100043,30,30", "bounds"},
      {"Factor=100043,30,81", "none"},  // 2 * 100043 * 2^64 is 2^81.6
      {"Factor=100043,30,82", "bounds"},
      {"PRP=1,2,127,-1" + std::string(maxWorkLineBytes, ' ') + ",70,0", "syntax"},
  };
  for (const auto& [line, cause] : cases) EXPECT_EQ(causeOf(line), cause) << line.substr(0, 80);
}

TEST(WorkLine, ThePeersOwnSpellingsAreRead) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Factor=bla,100043,18,24", "Factor=N/A,100043,18,24"},
      {"Factor=1234,100043,18,24", "Factor=N/A,100043,18,24"},
      {R"(Factor=100043,18,24 \\ note)", "Factor=N/A,100043,18,24"},
      {R"(Factor=N/A,10007,1,40,"240169")", R"(Factor=N/A,10007,1,40,"240169")"},
      {"Test=1,2,1009,-1", "Test=N/A,1009,99,1"},
      {"DoubleCheck=N/A,1,2,1009,-1,60,0", "DoubleCheck=N/A,1009,60,0"},
      {R"(Pminus1=1,2,1009,-1,9k,3.2e5,"3454817", "198582684439")",
       R"(Pminus1=N/A,1,2,1009,-1,9000,320000,0,"3454817,198582684439")"},
  };
  for (const auto& [line, full] : cases) EXPECT_EQ(formatWorkLine(taskOfLine(line)), full) << line;
  EXPECT_EQ(causeOf(R"(Factor=10007,1,40,"240171")"), "not-a-factor");
  EXPECT_EQ(causeOf("Test=3,2,1009,-1"), "not-mersenne");
  EXPECT_EQ(causeOf(R"(Pminus1=1,2,11,-1,9,90,"23""89")"), "syntax");
  EXPECT_EQ(causeOf("Pminus1=N/A,1,2,1721,-1,3,1000,0,5000"), "bounds");
}

TEST(WorkLine, WhatIsLeftAfterPm1IsAFullLine) {
  EXPECT_EQ(formatWorkLine(taskOfLine("B1=100;prpdc=1,2,11,-1,70,1.3,\"23\"").afterPm1()),
            "PRPDC=N/A,1,2,11,-1,70,0,\"23\"");
  EXPECT_EQ(formatWorkLine(taskOfLine("Test=127,70,0").afterPm1()), "Test=N/A,127,70,1");
}

TEST(WorkLine, PropertiesHoldForMutatedLines) {
  std::vector<std::string> samples;
  for (const nlohmann::json& vector : lineVectors()) samples.push_back(vector["line"].get<std::string>());
  std::mt19937 random(1);
  std::size_t tasks = 0;
  for (int round = 0; round < 5000; ++round) {
    const std::string text = mutatedSample(samples, random);
    ASSERT_NO_THROW(checkWorkTextProperties(text)) << text;
    tasks += listedWork(text).size();
  }
  EXPECT_GT(tasks, 2000U);
}

}  // namespace
}  // namespace nightjar
