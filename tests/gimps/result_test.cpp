#include "gimps/result.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "support/system/system.h"

namespace nightjar {
namespace {

constexpr std::time_t noonOnTheLastOfJanuary = 1769860800;

std::vector<mpz_class> numbersAt(const nlohmann::json& json, const char* key) {
  std::vector<mpz_class> numbers;
  for (const std::string& text : json.value(key, std::vector<std::string>())) numbers.emplace_back(text);
  return numbers;
}

Result resultOfVector(const nlohmann::json& json) {
  Result result{json["exponent"].get<u32>(), json["fft-length"].get<u32>()};
  const auto text = [&](const char* key) { return json[key].get<std::string>(); };
  if (json["worktype"] == "PRP-3") {
    PrpResult prp{json["status"] == "P", mpz_class("123" + text("res2048"), 16), numbersAt(json, "known-factors")};
    if (json.contains("proof"))
      prp.proof = {json["proof"]["power"].get<u32>(), json["proof"]["md5"].get<std::string>()};
    result.details = prp;
  } else if (json["worktype"] == "LL") {
    result.details = LlResult{json["status"] == "P", std::stoull(text("res64"), nullptr, 16)};
  } else if (json["worktype"] == "Cert") {
    result.details = CertResult{text("sha3-hash"), json["squarings"].get<u32>()};
  } else {
    result.details =
        Pm1Result{json["b1"].get<u64>(), json.value("b2", json["b1"].get<u64>()), numbersAt(json, "factors")};
  }
  return result;
}

TEST(Result, EveryKindEqualsWhatAutoPrimeNetAccepted) {
  const std::string vectors = readFile(TEST_DATA "/work/results.jsonl", 1 << 20);
  ASSERT_EQ(splitLines(vectors).size(), 12U);
  for (const std::string_view line : splitLines(vectors)) {
    nlohmann::json expected = nlohmann::json::parse(line);
    const Signature signature{.aid = expected["aid"].get<std::string>(), .time = noonOnTheLastOfJanuary};
    const std::string written = resultJson(resultOfVector(expected), signature);
    expected["program"] = {{"name", "nightjar"}, {"version", NIGHTJAR_VERSION}, {"format", "gpuowl"}};
    if (expected["worktype"] == "P-1") {  // the vectors have Prime95's spelling, and we have gpuowl's
      expected["worktype"] = "PM1";
      for (const char* key : {"b1", "b2"}) {
        if (expected.contains(key)) expected[upperCase(key)] = expected[key];
        expected.erase(key);
      }
    }
    const nlohmann::json actual = nlohmann::json::parse(written);
    EXPECT_EQ(actual.at("os").at("os"), onWindows ? "Windows" : "Linux");
    expected["os"] = actual.at("os");
    EXPECT_EQ(actual, expected);
  }
}

TEST(Result, EcmHasPrime95sFields) {
  EXPECT_TRUE(
      resultJson({113, 0, EcmResult{50, 50, 7}}, {})
          .starts_with(R"({"status":"NF","exponent":113,"worktype":"ECM","b1":50,"b2":50,"curves":7,"program")"));
  EXPECT_TRUE(resultJson({113, 192, EcmResult{50, 900, 7, {23279}, 2, ~u64{0}, {3391}}}, {})
                  .starts_with(R"({"status":"F","exponent":113,"worktype":"ECM","factors":["23279"],)"
                               R"("known-factors":["3391"],"b1":50,"b2":900,"curves":7,"stage":2,)"
                               R"("sigma":18446744073709551615,"fft-length":192,)"));
}

TEST(Result, TrialFactoringWithAnAwkwardName) {
  const Result result{100043, 0, TfResult{1, 26, true, {47420383, 200087, 9604129}}};
  const std::string line = resultJson(result, {"Zo\u00EB \"Z\"\\\n", "007", "", noonOnTheLastOfJanuary});
  EXPECT_EQ(line, R"({"status":"F","exponent":100043,"worktype":"TF","bitlo":1,"bithi":26,"rangecomplete":true,)"
                  R"("factors":["200087","9604129","47420383"],)"
                  R"("program":{"name":"nightjar","version":")" NIGHTJAR_VERSION R"(","format":"gpuowl"},"os":)" +
                      nlohmann::ordered_json::parse(line).at("os").dump() +
                      ","
                      R"("user":"Zoë \"Z\"\\\n","computer":"007","timestamp":"2026-01-31 12:00:00"})");
  EXPECT_EQ(withAid(withAid(line, "AB"), ""), line);
}

}  // namespace
}  // namespace nightjar
