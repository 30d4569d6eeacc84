#include "work/proof_work.h"

#include "gimps/proof_file.h"
#include "support/expect_error.h"
#include "support/reference.h"
#include "support/task_folder.h"

namespace nightjar {
namespace {

class ProofWork : public TaskFolder {
 protected:
  Status verify(const fs::path& file) {
    try {
      inContext([&](const Context& context) { verifyProofFile(context, file); });
      return Status::ok;
    } catch (const Error& error) {
      return error.status();
    }
  }

  // The stored proof is of power 3, and its first levels are the proofs of lower power.
  void expectProofOfPower(u32 power) {
    const auto result = finish<PrpResult>(prime);
    EXPECT_TRUE(result.probablePrime);
    ASSERT_EQ(result.proof ? result.proof->power : 0, power) << logged.text();
    Proof expected = decodeProof(bytesOf(testData("proofs/9941-3.proof")));
    expected.residues.resize(power + 1);
    std::map<fs::path, std::string> files;
    if (power > 0) files["proof/" + proofFileName(expected)] = encodeProof(expected);
    EXPECT_TRUE(allFiles() == files);
  }

  // The products of the test alone, so that faults can be aimed at the proof.
  u64 productsBeforeProof() {
    options.proofPower = 0;
    finish<PrpResult>(small);
    options.proofPower = 4;
    return std::exchange(engines.faults.products, 0);
  }

  const Task prime{.exponent = 9941};
  const Task small{.exponent = 1009};
};

TEST_F(ProofWork, ProofsAreOnByDefaultAndEqualTheStoredOnes) {
  expectProofOfPower(3);
  const auto cofactor = finish<PrpResult>({.exponent = 10007, .knownFactors = {240169, 60282169}});
  EXPECT_FALSE(cofactor.probablePrime);
  EXPECT_EQ(res64(cofactor.residue), 0x81fda3e5f3d030ef);
  EXPECT_EQ(cofactor.proof.value().md5, "3d2599fa29b636f4c337910c8a98c344");
  EXPECT_EQ(bytesOf(folder / "proof/10007-3.proof"), bytesOf(testData("proofs/10007-3.proof")));
}

TEST_F(ProofWork, ACofactorIsPrimeOnlyOnceAllOtherFactorsAreKnown) {
  Task task{.exponent = 2699, .knownFactors = {5399, 307687, 1187561, 7570504839257_mpz}};
  EXPECT_FALSE(finish<PrpResult>(task).probablePrime);
  task.knownFactors.emplace_back(1987104667810711_mpz);
  const auto result = finish<PrpResult>(task);
  EXPECT_TRUE(result.probablePrime);
  EXPECT_EQ(res64(result.residue), 0x52500f9a3dd786fc);
  EXPECT_EQ(verify(folder / "proof/2699-2.proof"), Status::ok);
  EXPECT_TRUE(logged.has("the cofactor of M2699 is a probable prime"));
  EXPECT_TRUE(finish<PrpResult>({.exponent = 11, .knownFactors = {23}}).probablePrime);
}

TEST_F(ProofWork, PowerZeroSavesNothingAndTooHighAPowerIsLowered) {
  options.proofPower = 0;
  expectProofOfPower(0);
  options.proofPower = 12;
  EXPECT_EQ(finish<PrpResult>({.exponent = 127}).proof.value().power, 4);
}

TEST_F(ProofWork, PointsGoToTheTemporaryFolderAndCanBeKept) {
  runOnly(prime, 3000);
  options.tmpDir = "elsewhere";
  options.keepProofPoints = true;
  EXPECT_EQ(finish<PrpResult>(prime).proof.value().md5, "0855fb05e8cd23471f199dbe92b11c44");
  EXPECT_EQ(listFolder(folder / "9941/proof").size(), 2);
  EXPECT_EQ(listFolder(folder / "elsewhere/9941/proof").size(), 5);
}

TEST_F(ProofWork, AMissingPointLowersThePower) {
  runOnly(prime, 5000);
  removePath(folder / "9941/proof/3729.point");
  expectProofOfPower(2);
  EXPECT_TRUE(logged.has("3729.point is missing"));
}

TEST_F(ProofWork, ADamagedPointLowersThePower) {
  runOnly(prime, 8000);
  flipByte("9941/proof/7457.point", 500);
  expectProofOfPower(1);
  EXPECT_TRUE(logged.has("7457.point is damaged"));
}

TEST_F(ProofWork, WithoutTheFirstPointThereIsOnlyTheResult) {
  runOnly(prime, 8000);
  replaceFile(folder / "9941/proof/4971.point", "");
  expectProofOfPower(0);
  EXPECT_TRUE(logged.has("has no proof"));
}

TEST_F(ProofWork, APointThatIsWholeButWrongLowersThePower) {
  runOnly(prime, 8000);
  writeCheckpoint(folder / "9941/proof/2486.point", {.position = 2486, .values = {{"residue", 5}}}, 9941,
                  OwlHeader::none);
  expectProofOfPower(1);
}

TEST_F(ProofWork, APointThatCannotBeWrittenLowersThePower) {
  createFolder(folder / "9941/proof/6214.point.tmp/in-the-way");
  expectProofOfPower(2);
}

TEST_F(ProofWork, AProofThatCannotBeWrittenDoesNotBlockTheResult) {
  replaceFile(folder / "proof", "a file in the way");
  EXPECT_FALSE(finish<PrpResult>(small).proof);
  EXPECT_TRUE(logged.has("has no proof"));
}

TEST_F(ProofWork, PointsPassedAfterAnErrorAreWrittenAgain) {
  engines.faults.flipAtProduct = 4900;
  expectProofOfPower(3);
  EXPECT_TRUE(logged.has(" EE "));
}

TEST_F(ProofWork, AFaultInTheBuildOrTheVerificationCostsOnlyTime) {
  const u64 first = productsBeforeProof();
  const ProofInfo sound = finish<PrpResult>(small).proof.value();
  const u64 end = engines.faults.products;
  for (u64 at = first; at < end; at += 41) {
    engines.faults = at % 2 == 0 ? Faults{.flipAtProduct = at} : Faults{.zeroAtProduct = at};
    EXPECT_EQ(finish<PrpResult>(small).proof.value().md5, sound.md5) << at;
  }
  EXPECT_TRUE(logged.has("trying again"));
}

TEST_F(ProofWork, ACardThatDiesInTheBuildLosesNeitherResultNorProof) {
  const u64 first = productsBeforeProof();
  for (const bool mended : {true, false}) {
    engines.faults = {.deadFromProduct = first + 200};
    expectError(Status::hardware, "M1009", [&] { run(small); });
    if (mended) engines.faults = {};
    options.proofPower = mended ? 4 : 0;
    const auto result = finish<PrpResult>(small);
    EXPECT_EQ(res64(result.residue), 0x17e68fd77e2cee81);
    EXPECT_EQ(result.proof ? result.proof->power : 0, options.proofPower);
    EXPECT_EQ(allFiles().size(), mended ? 1 : 0);
    removePath(folder / "proof");
  }
}

TEST_F(ProofWork, AStopAnywhereInTheBuildLosesNothing) {
  const u64 first = productsBeforeProof();
  const ProofInfo sound = finish<PrpResult>(small).proof.value();
  const u64 end = engines.faults.products;
  for (u64 at = first; at < end - 200; at += 97) {
    removePath(folder / "proof");
    engines.faults = {};
    stopAtProduct = at;
    EXPECT_THROW(run(small), Stopped);
    EXPECT_TRUE(listFolder(folder / "proof").empty());
    stopAtProduct = Faults::never;
    EXPECT_EQ(finish<PrpResult>(small).proof.value().md5, sound.md5) << at;
  }
}

TEST_F(ProofWork, TheMemoryOfTheTestIsEnoughForItsProof) {
  GmpEngineSource tight(engines.estimate(9941, Prp::needs(9941), {}).bytes);
  source = &tight;
  EXPECT_EQ(finish<PrpResult>(prime).proof.value().md5, "0855fb05e8cd23471f199dbe92b11c44");
}

TEST_F(ProofWork, StoredPointsAndCheckpointsOfTheBuildStillOpen) {
  options.proofPower = 4;
  const std::string md5 = finish<PrpResult>({.exponent = 521}).proof.value().md5;
  for (const char* stage : {"proofs/stopped-building", "proofs/stopped-verifying"}) {
    copyIn("proofs/521", "521");
    copyIn(stage, "521/proof-build");
    EXPECT_EQ(finish<PrpResult>({.exponent = 521}).proof.value().md5, md5);
  }
  EXPECT_FALSE(logged.has("damaged") || logged.has("trying again"));
  EXPECT_TRUE(logged.has("521 resumes at 10,") && logged.has("521 resumes at 20,")) << logged.text();
}

TEST_F(ProofWork, VerifiesStoredProofs) {
  EXPECT_EQ(verify(testData("proofs/9941-3.proof")), Status::ok);
  EXPECT_TRUE(logged.has("M9941 is a probable prime"));
  EXPECT_EQ(verify(testData("proofs/100003-4.proof")), Status::ok);
  EXPECT_TRUE(logged.has("M100003 is composite, res64 1cf45e9503c71fd6"));
  EXPECT_EQ(verify(folder / "absent.proof"), Status::disk);
}

TEST_F(ProofWork, AChangeInAnyByteFailsTheVerification) {
  finish<PrpResult>({.exponent = 251, .knownFactors = {503}});
  const fs::path name = "proof/251-1.proof";
  const std::string sound = bytesOf(folder / name);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    flipByte(name, at);
    EXPECT_EQ(verify(folder / name), Status::failed) << at;
    replaceFile(folder / name, sound);
  }
}

TEST_F(ProofWork, AFaultDoesNotCondemnASoundProof) {
  engines.faults.flipAtProduct = 50;
  EXPECT_EQ(verify(testData("proofs/9941-3.proof")), Status::ok);
}

TEST_F(ProofWork, ThePowerFitsTheFreeSpace) {
  const auto powerWith = [&](u64 freeBytes) {
    PointStore points(processLog(), {folder / "136279841"}, 136279841, std::nullopt,
                      [=](const fs::path&) { return freeBytes; });
    points.plan(0);
    return points.power();
  };
  EXPECT_EQ(powerWith(20'000'000'000), 10);
  EXPECT_EQ(powerWith(6'000'000'000), 8);
  EXPECT_TRUE(logged.has("proof power lowered to 8: power 10 needs"));
  EXPECT_EQ(powerWith(500'000'000), 0);
}

TEST_F(ProofWork, ADiskThatFillsUpCostsTheHighestLevel) {
  u64 freeBytes = 1'000'000;
  PointStore points(processLog(), {folder / "9941"}, 9941, std::nullopt, [&](const fs::path&) { return freeBytes; });
  points.plan(0);
  ChoreThread disk;
  const ProofPoints writer = points.writer(disk);
  writer.keep(1243, prpTerm(9941, 1243));
  disk.drain();
  freeBytes = 10'000;
  writer.keep(2486, prpTerm(9941, 2486));
  disk.drain();
  EXPECT_EQ(points.power(), 2);
  EXPECT_EQ(points.files(), std::vector{folder / "9941/proof/2486.point"});
}

}  // namespace
}  // namespace nightjar
