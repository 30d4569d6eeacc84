#include <set>

#include "math/bytes.h"
#include "support/expect_error.h"
#include "support/reference.h"
#include "support/task_folder.h"

namespace nightjar {
namespace {

using LlWork = TaskFolder;

Task llTask(u32 exponent) { return {.kind = Task::Kind::ll, .exponent = exponent}; }

TEST_F(LlWork, RandomShiftsGiveOneResidue) {
  std::set<u32> shifts;
  for (int run = 0; run < 4; ++run) {
    const auto result = finish<LlResult>(llTask(10007));
    EXPECT_FALSE(result.prime);
    EXPECT_EQ(result.res64, 0x2cc5456d685892e3);
    shifts.insert(result.shift);
  }
  EXPECT_GT(shifts.size(), 1);
  EXPECT_TRUE(allFiles().empty());
}

TEST_F(LlWork, StopsAfterSomeIterationsAndGoesOnToAPrime) {
  runOnly(llTask(11213), 1000);
  EXPECT_TRUE(logged.has("11213 LL 1000 8.92% 260e03f3bdec1e75"));
  EXPECT_TRUE(finish<LlResult>(llTask(11213)).prime);
  EXPECT_TRUE(finish<LlResult>(llTask(3)).prime);
}

TEST_F(LlWork, AnErrorThatIsCaughtIsUndoneAndCounted) {
  const u64 expected = res64(llTerm(1009, 1007));
  u32 caught = 0;
  for (u64 at = 10; at < 1000; at += 25) {
    engines.faults = {.flipAtProduct = at};
    const auto result = finish<LlResult>(llTask(1009));
    EXPECT_EQ(result.res64 == expected, result.jacobiErrors > 0) << at;
    if (result.jacobiErrors > 0) ++caught;
  }
  EXPECT_GT(caught, 0);
}

TEST_F(LlWork, AZeroAtTheLastIterationIsNoPrime) {
  engines.faults.zeroAtProduct = 1006;
  const auto result = finish<LlResult>(llTask(1009));
  EXPECT_EQ(result.res64, res64(llTerm(1009, 1007)));
  EXPECT_EQ(result.jacobiErrors, 1);
}

TEST_F(LlWork, AStoredCheckpointStillOpens) {
  copyIn("checkpoints/521-000000255.ll", "ll-521/521-000000255.ll");
  EXPECT_TRUE(finish<LlResult>(llTask(521)).prime);
  EXPECT_EQ(engines.faults.products, 519 - 255);
}

class CertWork : public TaskFolder {
 protected:
  void writeStart(const mpz_class& start) const { replaceFile(folder / "M521.cert", toBytes(start, 66)); }

  const Task small{.kind = Task::Kind::cert, .exponent = 521, .squarings = 500};
  // SHA3-256 of 5^(2^500) modulo M521, reversed; from Python's pow and hashlib.
  const std::string hashFromFive = "b6b4940412e29f0b96afdd43499cb1b04ce9ed48cf4728ff5c9bcef0f93b9cd3";
};

TEST_F(CertWork, GivesTheKnownHashAfterAStopAndAnError) {
  const Task task{.kind = Task::Kind::cert, .exponent = 100003, .squarings = 6251};
  copyIn("proofs/M100003.cert");
  runOnly(task, 6000);
  engines.faults = {.flipAtProduct = 100};
  const auto result = finish<CertResult>(task);
  EXPECT_EQ(result.sha3, "bcff6c66a5dcd7e937597caf2e9809a36fb4176a872cca333a6086743ec1fe49");
  EXPECT_EQ(result.gerbiczErrors, 1);
  EXPECT_LT(engines.faults.products, 2000);
}

TEST_F(CertWork, ACheckpointOfAnotherStartValueIsNotUsed) {
  writeStart(7);
  runOnly(small, 255);
  writeStart(5);
  EXPECT_EQ(finish<CertResult>(small).sha3, hashFromFive);
}

TEST_F(CertWork, AStoredCheckpointStillOpens) {
  copyIn("checkpoints/stopped-cert");
  EXPECT_EQ(finish<CertResult>(small).sha3, hashFromFive);
  EXPECT_TRUE(logged.has("resumes at 255"));
}

TEST_F(CertWork, AStartFileOfNoUsePassesOverTheTask) {
  for (const std::string& bytes :
       {std::string(65, 1), std::string(67, 1), std::string(66, 0), std::string(66, 2), std::string()}) {
    replaceFile(folder / "M521.cert", bytes);
    expectError(Status::usage, "cannot use the start file", [&] { run(small); });
  }
}

}  // namespace
}  // namespace nightjar
