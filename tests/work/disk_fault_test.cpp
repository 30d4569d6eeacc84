// A PRP job with a proof, through the real queue, on a disk that fails at one call after another and then recovers.
// NIGHTJAR_DISK_FAULTS sets how many of the calls are tried; it takes under a thousand to try them all.
#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <random>

#include "base/hash.h"
#include "base/system/system.h"
#include "engine/gmp_engine.h"
#include "support/job_folder.h"
#include "support/log_capture.h"
#include "support/system/system.h"

namespace nightjar {
namespace {

// Fails call number `at`. A full disk then fails the next `fullFor` calls that need space too.
class FailingDisk {
 public:
  FailingDisk(u64 at, u64 fullFor) {
    beforeEachFileCall([=, this](bool needsSpace) {
      const u64 call = calls_++;
      return call < at || (call > at && (!needsSpace || refused_++ >= fullFor));
    });
  }
  FailingDisk(const FailingDisk&) = delete;
  FailingDisk& operator=(const FailingDisk&) = delete;
  ~FailingDisk() { beforeEachFileCall({}); }

  u64 calls() const { return calls_; }

 private:
  std::atomic<u64> calls_ = 0, refused_ = 0;
};

// The program may end with the disk's status, but only to be started again. Returns the number of calls.
u64 expectResultAndProofDespite(u64 at, u64 fullFor, const std::string& proof) {
  const LogCapture log;
  JobFolder folder;
  folder.options.proofPower = 3;
  folder.write("worktodo.txt", "PRP=1,2,9941,-1\n");
  u64 calls = 0;
  {
    const FailingDisk disk(at, fullFor);
    GmpEngineSource engines;
    for (u64 starts = 0; starts <= fullFor + 1; ++starts) {
      try {
        if (folder.work(engines) == Status::ok && fs::is_empty(folder / "worktodo.txt")) break;
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::disk) << error.what();
      }
    }
    calls = disk.calls();
  }
  SCOPED_TRACE(fmt::format("call {}, full for {}\n{}", at, fullFor, log.text()));
  const std::vector<nlohmann::json> results = folder.results();
  EXPECT_EQ(results.size(), 1);
  for (const nlohmann::json& result : results) {
    EXPECT_EQ(result.at("status"), "P");
    EXPECT_EQ(result.value("/proof/md5"_json_pointer, ""), toHex(Hash::md5().add(proof).digest()));
  }
  EXPECT_EQ(listFolder(folder / "proof"), std::vector{folder / "proof" / "9941-3.proof"});
  EXPECT_TRUE(folder.text("proof/9941-3.proof") == proof);
  return calls;
}

}  // namespace

TEST(DiskFaults, EveryRunEndsWithOneResultAndTheProofThatItNames) {
  const std::string proof = readFile(TEST_DATA "/proofs/9941-3.proof", mebibyte);
  std::vector<u64> calls(expectResultAndProofDespite(~u64{0}, 0, proof));
  ASSERT_GT(calls.size(), 30);
  std::iota(calls.begin(), calls.end(), 0);
  std::mt19937_64 random(14);
  std::ranges::shuffle(calls, random);
  RecordProperty("calls", static_cast<int>(calls.size()));
  const u64 wanted = std::stoull(environmentVariable("NIGHTJAR_DISK_FAULTS").value_or("20"));
  for (u64 i = 0; i < std::min<u64>(wanted, calls.size()) && !HasFailure(); ++i) {
    expectResultAndProofDespite(calls[i], 0, proof);
    expectResultAndProofDespite(calls[i], 1 + random() % 5, proof);
  }
}

}  // namespace nightjar
