#include "work/import.h"

#include "algo/proof_plan.h"
#include "base/hash.h"
#include "math/bytes.h"
#include "support/reference.h"
#include "support/task_folder.h"

namespace nightjar {
namespace {

// Writes the files of PRPLL for a test that is short enough to finish.
class Import : public TaskFolder {
 protected:
  static constexpr u32 exponent = 2203;

  void writePeerFile(const fs::path& name, const std::string& header, const mpz_class& value) const {
    const std::string words = toBytes(value, residueWordBytes(exponent));
    createFolder((folder / name).parent_path());
    replaceFile(folder / name, {header, toBytes(crc32(words), 4), words});
  }

  void writePrp(const fs::path& name, u64 iteration, u64 wrongBits = 0) const {
    mpz_class product = 1;
    for (u64 k = 0; k < iteration; k += 200) product = product * prpTerm(exponent, k) % mersenne(exponent);
    writePeerFile("2203" / name,
                  fmt::format("OWL PRP 13 N=1*2^2203-1 k={} block=200 res64={:016x} err=2 time=1.5\n", iteration,
                              res64(prpTerm(exponent, iteration)) ^ wrongBits),
                  product);
  }

  void writeLl(u64 iteration, const mpz_class& term) const {
    writePeerFile(fmt::format("ll-2203/2203-{:09}.ll", iteration),
                  fmt::format("OWL LL 13 N=1*2^2203-1 k={} time=1.5\n", iteration), term);
  }

  SharedSnapshot imported(u32 of, OwlHeader header) {
    return inContext([&](const Context& context) {
      return importCheckpoint(context, of, header,
                              *context.checkpoints(of, header == OwlHeader::ll ? "ll" : "prp", header));
    });
  }

  const Task prp{.exponent = exponent};
  const Task ll{.kind = Task::Kind::ll, .exponent = exponent};
};

TEST_F(Import, ReadsTheStoredFilesOfEachProgram) {
  for (const char* program : {"v6", "v7", "prpll"}) {
    removePath(folder / "100003");
    copyIn(fs::path("peers") / program);
    const SharedSnapshot state = imported(100003, OwlHeader::prp);
    ASSERT_TRUE(state) << logged.text();
    EXPECT_EQ(state->position, 26000);
    EXPECT_EQ(res64(state->value("residue")), 0x4b7c62ee6e15626d);
  }
  EXPECT_EQ(imported(100003, OwlHeader::ll)->res64, 0x493a28c98885af14);
}

TEST_F(Import, FinishesAPrpTestWithItsPointsAndLeavesTheOriginals) {
  options.proofPower = 3;
  const std::string md5 = finish<PrpResult>(prp).proof.value().md5;
  writePrp("2203-000000400.prp", 400);
  writePrp("2203-000001000.prp", 1000);
  writePrp("2203-unverified.prp", 1200);
  for (const u64 point : proofPoints(exponent, 3)) {
    // Points beyond the checkpoint were never checked, and may be wrong.
    writePeerFile(fmt::format("2203/proof/{}", point), "", point < 1200 ? prpTerm(exponent, point) : 5);
  }
  const auto before = allFiles();

  options.checkpointsKept = 1;
  runOnly(prp, 500);
  EXPECT_TRUE(logged.has("resumes at 1200"));
  const auto result = finish<PrpResult>(prp);
  EXPECT_TRUE(logged.has("resumes at 1700"));
  EXPECT_TRUE(result.probablePrime);
  EXPECT_EQ(result.gerbiczErrors, 2);
  EXPECT_EQ(result.proof.value().md5, md5);
  EXPECT_TRUE(allFiles() == before);
}

TEST_F(Import, PassesOverFilesThatAreDamagedOrWrong) {
  writePrp("2203-000000400.prp", 400);
  writePrp("2203-000000600.prp", 600, 1);
  writePrp("2203-000000800.prp", 800);
  flipByte("2203/2203-000000800.prp", 200);
  replaceFile(folder / "2203/2203.owl", "");
  const auto before = allFiles();
  EXPECT_EQ(imported(exponent, OwlHeader::prp)->position, 400);
  EXPECT_TRUE(logged.has("600.prp: its residue is wrong") && logged.has("800.prp: its CRC is wrong"));
  EXPECT_TRUE(allFiles() == before);
}

TEST_F(Import, AFaultyCardDoesNotCondemnASoundFile) {
  writePrp("2203-000001000.prp", 1000);
  engines.faults.flipAtProduct = 30;
  EXPECT_EQ(imported(exponent, OwlHeader::prp)->position, 1000);
  engines.faults = {.deadFromProduct = 0};
  EXPECT_THROW(run(prp), Error);
}

TEST_F(Import, TakesWhicheverProgramGotFurther) {
  runOnly(prp, 500);
  writePrp("2203-000000400.prp", 400);
  EXPECT_FALSE(imported(exponent, OwlHeader::prp));
  writePrp("2203-000001000.prp", 1000);
  EXPECT_EQ(imported(exponent, OwlHeader::prp)->position, 1000);
}

TEST_F(Import, FinishesAnLlTestFromTheLastFileThatPassesTheJacobiCheck) {
  writeLl(1000, llTerm(exponent, 1000));
  writeLl(2001, 11);  // 11 - 2 is a square
  const auto before = allFiles();
  runOnly(ll, 100);
  const auto result = finish<LlResult>(ll);
  EXPECT_TRUE(result.prime);
  EXPECT_EQ(result.shift, 0);
  EXPECT_EQ(engines.faults.products, 1201);
  EXPECT_TRUE(allFiles() == before);
}

TEST_F(Import, SaysThatAnotherProgramsPm1IsNotUsed) {
  for (const char* name : {"m0002203", "2203/2203.p1.owl", "2203/2203-50-000000100.p1", "2203/2203-50.p1final"}) {
    writePeerFile(name, "", 5);
    run({.kind = Task::Kind::pminus1, .exponent = exponent, .b1 = 50, .b2 = 50});
    EXPECT_TRUE(logged.has(fmt::format("does not use {}:", folder / name)));
    EXPECT_TRUE(fs::remove(folder / name));
  }
}

TEST_F(Import, SaysThatItCannotTakeAnLlTestOfGpuowl6) {
  writePeerFile("2203/2203.ll.owl", "OWL LL 1 2203 1000 0 0123456789abcdef\n", 5);
  EXPECT_FALSE(imported(exponent, OwlHeader::ll));
  EXPECT_TRUE(logged.has("version 1 of this format is not supported"));
}

}  // namespace
}  // namespace nightjar
