// A small job of each kind, with what its result must say.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "base/files.h"
#include "base/hash.h"
#include "math/bytes.h"
#include "support/job_folder.h"
#include "support/reference.h"

namespace nightjar {

struct KnownJob {
  std::string line;
  u32 exponent = 0;
  std::string key;  // of the result
  nlohmann::json value;
};

constexpr u32 certExponent = 1279;
inline mpz_class certStart() { return powerMod(5, 1001, certExponent); }
inline void writeCertStart(const fs::path& folder) {
  replaceFile(folder / "M1279.cert", toBytes(certStart(), residueBytes(certExponent)));
}

inline KnownJob certJob() {
  const mpz_class end = powerMod(certStart(), mpz_class(1) << 2500, certExponent);
  std::string digest = Hash::sha3().add(toBytes(end, residueBytes(certExponent))).digest();
  std::ranges::reverse(digest);
  return {"Cert=1,2,1279,-1,2500", certExponent, "sha3-hash", toHex(digest)};
}
inline KnownJob prpJob() { return {"PRP=1,2,1277,-1", 1277, "res64", prpRes64(1277)}; }
inline KnownJob llJob() { return {"Test=2213", 2213, "res64", llRes64(2213)}; }

// The factors are 2kp + 1 with k = 5 * 463, and k = 2^4 * 27 * 5 * 7 * 6661.
inline KnownJob stage1Job() { return {"Pminus1=1,2,2017,-1,463,463", 2017, "factors", {"9338711"}}; }
inline KnownJob stage2Job() { return {"Pminus1=1,2,5869,-1,27,6661", 5869, "factors", {"1182184688161"}}; }

// A curve with which GMP-ECM finds 3454817, and curves on a prime, which can only be counted.
inline KnownJob ecmJob() { return {"ECM2=1,2,1009,-1,100,2000,1,1234567", 1009, "sigma", 1234567}; }
inline KnownJob curvesJob() { return {"ECM2=1,2,2203,-1,100,10000,3", 2203, "curves", 3}; }

inline void assign(JobFolder& folder, const std::vector<KnownJob>& jobs) {
  folder.options.proofPower = 3;
  std::string lines;
  for (const KnownJob& job : jobs) lines += job.line + "\n";
  writeCertStart(folder.path());
  folder.write("worktodo.txt", lines);
}

inline void expectEachResultOnce(const JobFolder& folder, const std::vector<KnownJob>& jobs) {
  const std::vector<nlohmann::json> results = folder.results();
  EXPECT_EQ(results.size(), jobs.size());
  EXPECT_EQ(folder.text("worktodo.txt"), "");
  for (const KnownJob& job : jobs) {
    const auto result =
        std::ranges::find_if(results, [&](const auto& each) { return each["exponent"] == job.exponent; });
    ASSERT_NE(result, results.end()) << job.line;
    EXPECT_EQ(result->at(job.key), job.value) << job.line;
    if (result->at("worktype") != "PRP-3") continue;
    const std::string proof = folder.text(fmt::format("proof/{}-3.proof", job.exponent));
    EXPECT_EQ(result->at("proof").at("md5"), toHex(Hash::md5().add(proof).digest()));
  }
}

}  // namespace nightjar
