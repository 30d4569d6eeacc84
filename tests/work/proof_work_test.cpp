#include "work/proof_work.h"

#include <set>

#include "base/hash.h"
#include "gimps/proof_file.h"
#include "support/expect_error.h"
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
  removePath(folder / "proof");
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

TEST_F(ProofWork, PointsAreFoundAgainWithoutTheirTmpDir) {
  options.tmpDir = "elsewhere";
  runOnly(prime, 8000);
  options.tmpDir = "";
  expectProofOfPower(3);
}

TEST_F(ProofWork, ATestWaitsWhileTheDiskOfItsPointsIsAway) {
  options.tmpDir = "disk";
  runOnly(prime, 8000);
  renameFile(folder / "disk", folder / "unmounted");
  createFolder(folder / "disk");
  EXPECT_THROW(run(prime), Postponed);
  removePath(folder / "disk");
  renameFile(folder / "unmounted", folder / "disk");
  expectProofOfPower(3);
}

TEST_F(ProofWork, ATestGoesOnOnceItsPointsAreDeclaredLost) {
  options.tmpDir = "disk";
  runOnly(prime, 4000);
  removePath(folder / "disk/9941");
  expectError(Status::disk, "proof-places", [&] { run(prime); });
  removePath(folder / "9941/proof-places");
  expectProofOfPower(2);
}

TEST_F(ProofWork, ALostPointIsComputedAgain) {
  runOnly(prime, 5000);
  removePath(folder / "9941/proof/3729.point");
  expectProofOfPower(3);
  runOnly(prime, 8000);
  flipByte("9941/proof/4971.point", 500);
  expectProofOfPower(3);
  EXPECT_TRUE(logged.has("4971.point is damaged") && logged.has("point 4971 again, by 1242 squarings"));
}

TEST_F(ProofWork, ManyMissingPointsLowerThePower) {
  runOnly(prime, 5000);
  for (const char* name : {"1243.point", "3729.point"}) removePath(folder / "9941/proof" / name);
  expectProofOfPower(2);
  EXPECT_TRUE(logged.has("2 points are missing"));
}

TEST_F(ProofWork, ManyDamagedPointsLowerThePower) {
  runOnly(prime, 8000);
  for (const char* name : {"9941/proof/2486.point", "9941/proof/7457.point"}) flipByte(name, 500);
  expectProofOfPower(1);
}

TEST_F(ProofWork, APointThatCannotBeReadIsTriedAgain) {
  runOnly(prime, 8000);
  renameFile(folder / "9941/proof/4971.point", folder / "away");
  createFolder(folder / "9941/proof/4971.point/in-the-way");
  EXPECT_THROW(run(prime), Postponed);
  removePath(folder / "9941/proof/4971.point");
  renameFile(folder / "away", folder / "9941/proof/4971.point");
  expectProofOfPower(3);
  EXPECT_FALSE(logged.has("damaged") || logged.has("lost"));
}

TEST_F(ProofWork, APointThatIsWholeButWrongLowersThePower) {
  runOnly(prime, 8000);
  writeCheckpoint(folder / "9941/proof/2486.point", {.position = 2486, .values = {{"residue", 5}}}, 9941,
                  OwlHeader::none);
  expectProofOfPower(1);
}

TEST_F(ProofWork, NoCheckpointPassesAPointThatCannotBeWritten) {
  createFolder(folder / "9941/proof/6214.point.tmp");
  EXPECT_THROW(run(prime), Postponed);
  removePath(folder / "9941/proof/6214.point.tmp");
  expectProofOfPower(3);
  EXPECT_FALSE(logged.has("lost"));
}

TEST_F(ProofWork, TheResultWaitsForAProofThatCannotBeWritten) {
  for (const bool mended : {true, false}) {
    removePath(folder / "proof");
    replaceFile(folder / "proof", "a file in the way");
    EXPECT_THROW(run(prime), Postponed);
    removePath(folder / "proof");
    if (!mended) options.proofPower = 0;
    engines.faults.products = 0;
    expectProofOfPower(mended ? 3 : 0);
    EXPECT_EQ(engines.faults.products, 0);
  }
}

TEST_F(ProofWork, TheResultWaitsForMemoryAndKernels) {
  struct Failing : GmpEngineSource {
    std::function<void()> fail;
    std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override {
      if (needs.registers > Prp::needs(exponent).registers) fail();
      return GmpEngineSource::create(exponent, needs, caution);
    }
  } failing;
  source = &failing;
  failing.fail = [] { throw std::bad_alloc(); };
  EXPECT_THROW(run(prime), Postponed);
  failing.fail = [] { throw Error(Status::kernelBuild, "refused"); };
  EXPECT_THROW(run(prime), Postponed);
  source = &engines;
  expectProofOfPower(3);
}

TEST_F(ProofWork, EveryMd5ThatIsReportedHasItsFile) {
  std::set<std::string> reported;
  for (const Task& task : {Task{.exponent = 2699}, {.exponent = 2699, .knownFactors = {5399}}, {.exponent = 2699}}) {
    reported.insert(finish<PrpResult>(task).proof.value().md5);
  }
  std::multiset<std::string> stored;
  for (const auto& [name, bytes] : allFiles()) {
    EXPECT_TRUE(name.parent_path() == "proof" && name.extension() == ".proof") << name;
    stored.insert(toHex(Hash::md5().add(bytes).digest()));
  }
  EXPECT_EQ(reported.size(), 2);
  EXPECT_TRUE(std::ranges::equal(reported, stored));
}

TEST_F(ProofWork, ATestIsJudgedWithTheFactorsThatItsLineHasAtTheEnd) {
  knownFactorsNow = [](const Task&) { return std::vector<mpz_class>{240169, 60282169}; };
  const auto result = finish<PrpResult>({.exponent = 10007});
  EXPECT_EQ(result.knownFactors.size(), 2);
  EXPECT_EQ(bytesOf(folder / "proof/10007-3.proof"), bytesOf(testData("proofs/10007-3.proof")));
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
  EXPECT_TRUE(logged.has("521 resumes at 10\n") && logged.has("521 resumes at 20,")) << logged.text();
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

}  // namespace
}  // namespace nightjar
