// The real binary, on the real device, as a user or a supervisor meets it.
#include <gmock/gmock.h>

#include <iterator>

#include "base/text.h"
#include "support/child.h"
#include "support/job_folder.h"
#include "support/pattern.h"
#include "support/reference.h"

namespace nightjar {
namespace {

using testing::HasSubstr;
using testing::Not;

class ProgramTest : public testing::Test {
 protected:
  // Both streams go to output().
  Child start(const std::string& flags, Launch launch = {}, const fs::path& program = NIGHTJAR_BINARY) {
    removePath(outside / "output");
    launch.output = outside / "output";
    if (launch.folder.empty()) launch.folder = folder.path();
    launch.environment.insert({{"XDG_CACHE_HOME", TEST_CACHE}, {"LOCALAPPDATA", TEST_CACHE}});
    std::istringstream words(flags);
    return {program, Arguments(std::istream_iterator<std::string>(words), {}), launch};
  }

  Status run(const std::string& flags, const Launch& launch = {}) {
    return static_cast<Status>(start(flags, launch).wait());
  }

  // Windows lists its drivers in the registry, but looks for the loader beside the program first.
  Status runWithoutDrivers(const std::string& flags) {
    const fs::path program = onWindows ? outside / "nightjar.exe" : fs::path(NIGHTJAR_BINARY);
    if (onWindows) {
      outside.write("OpenCL.dll", "no library");
      fs::copy_file(NIGHTJAR_BINARY, program);
    }
    const Launch hideDrivers{
        .environment = {{"OCL_ICD_VENDORS", outside.path().string()}, {"CUDA_VISIBLE_DEVICES", "-1"}}};
    return static_cast<Status>(start(flags, hideDrivers, program).wait());
  }

  std::string output() const { return outside.text("output"); }
  std::function<bool()> printed(const std::string& part) const {
    return [this, part] { return output().find(part) != std::string::npos; };
  }

  static std::string checkedLine(u32 exponent, u64 k) {
    const std::string res64 = hex64(prpTerm(exponent, k));
    return fmt::format("{} OK {} [0-9.]+% {} [0-9]+ us/it", exponent, k, res64);
  }

  JobFolder folder;
  JobFolder outside;
};

}  // namespace

TEST_F(ProgramTest, HelpListsTheDevicesAndVersionNamesTheProgram) {
  EXPECT_EQ(run("-h"), Status::ok);
  EXPECT_THAT(output(), AllOf(HasSubstr("-maxAlloc"), HasSubstr("Devices:\n  0: ")));
  EXPECT_EQ(run("--version"), Status::ok);
  EXPECT_EQ(output(), "nightjar " NIGHTJAR_VERSION "\n");
  EXPECT_TRUE(listFolder(folder.path()).empty());
}

TEST_F(ProgramTest, TellsSmallPrimesFromCompositesByPrpAndLl) {
  const std::vector<u32> primes{3,   5,   7,    13,   17,   19,   31,   61,   89,   107, 127,
                                521, 607, 1279, 2203, 2281, 3217, 4253, 4423, 9689, 9941};
  std::vector<u32> exponents{11, 23, 29, 1009};
  exponents.insert(exponents.end(), primes.begin(), primes.end());
  std::string lines;
  for (const u32 exponent : exponents) lines += fmt::format("PRP=1,2,{0},-1\nTest={0}\n", exponent);
  folder.write("worktodo.txt", lines);

  ASSERT_EQ(run(""), Status::ok) << output();
  EXPECT_EQ(folder.text("worktodo.txt"), "");
  EXPECT_THAT(folder.text("gpuowl.log"), HasSubstr("1009 is too small for a transform"));
  const auto results = folder.results();
  EXPECT_EQ(results.size(), 2 * exponents.size());
  for (const nlohmann::json& result : results) {
    const u32 exponent = result["exponent"];
    const bool prime = std::ranges::binary_search(primes, exponent);
    EXPECT_EQ(result["status"], prime ? "P" : "C") << result;
    if (prime) continue;
    EXPECT_EQ(result["res64"], result["worktype"] == "LL" ? llRes64(exponent) : prpRes64(exponent));
  }
  for (const u32 exponent : exponents) EXPECT_FALSE(pathExists(folder / std::to_string(exponent)));
}

TEST_F(ProgramTest, StopsAtItersResumesAndReportsAPrimeOnTheKernels) {
  ASSERT_EQ(run("-prp 11213 -iters 1 -block 37"), Status::ok) << output();
  EXPECT_THAT(output(), HasPattern(checkedLine(11213, 1)));
  ASSERT_EQ(run("-prp 11213 -iters 1000"), Status::ok) << output();
  EXPECT_THAT(output(), HasPattern(checkedLine(11213, 1000)));
  EXPECT_THAT(folder.text("11213/11213-000001001.prp"),
              testing::StartsWith("OWL PRP 13 N=1*2^11213-1 k=1001 block=37 "));
  EXPECT_TRUE(folder.results().empty());

  folder.write("config.txt", "-user ada -cpu bench\n");
  folder.write("worktodo.txt", "PRP=0123456789abcdef0123456789abcdef,1,2,11213,-1,60,0\n");
  ASSERT_EQ(run("-dir " + folder.path().string(), {.folder = outside.path()}), Status::ok) << output();
  EXPECT_THAT(folder.text("gpuowl.log"), AllOf(HasSubstr("resumes at 1001"), HasSubstr("11213 FFT: ")));
  const nlohmann::json result = folder.results().at(0);
  EXPECT_EQ(result["status"], "P");
  EXPECT_EQ(result["res64"], "0000000000000001");
  EXPECT_EQ(result["errors"]["gerbicz"], 0);
  EXPECT_GT(result["fft-length"], 0);
  EXPECT_EQ(result["user"], "ada");
  EXPECT_EQ(result["aid"], "0123456789ABCDEF0123456789ABCDEF");
}

TEST_F(ProgramTest, JobsMoveBetweenNumberTypesAndEveryKindRunsOnIntegers) {
  ASSERT_EQ(run("-prp 11213 -iters 1000 -engine ntt"), Status::ok) << output();
  EXPECT_THAT(output(), AllOf(HasPattern(checkedLine(11213, 1000)), HasSubstr("takes m31f32-")));
  ASSERT_EQ(run("-prp 11213 -iters 1000 -engine fp64"), Status::ok) << output();
  EXPECT_THAT(output(), AllOf(HasPattern(checkedLine(11213, 2000)), Not(HasSubstr("takes m31f32-"))));
  ASSERT_EQ(run("-prp 11213 -engine ntt"), Status::ok) << output();
  EXPECT_THAT(output(), HasSubstr("resumes at 2000"));
  ASSERT_EQ(run("-ll 11213 -engine ntt"), Status::ok) << output();
  EXPECT_EQ(folder.results().at(0)["status"], "P");
  EXPECT_EQ(folder.results().at(1)["status"], "P");

  outside.write("list.csv", "10639,427251792503,433,587\n");
  for (const std::string method : {"paired", "poly -D 30"}) {
    EXPECT_EQ(run(fmt::format("-engine ntt -stage2 {} -test-pm1 {}", method, (outside / "list.csv").string())),
              Status::ok);
    EXPECT_THAT(output(), HasSubstr("1 passed, 0 failed"));
  }
}

TEST_F(ProgramTest, RefusesASecondInstanceStartsAtOnceAfterAKillAndStopsOnASignal) {
  Child first = start("-prp 44497");
  ASSERT_TRUE(first.waitUntil([&] { return pathExists(folder / "44497/44497-000001000.prp"); })) << output();
  first.suspend();
  EXPECT_EQ(run("-prp 127"), Status::busy);
  first.kill();
  first.wait();

  Child second = start("-prp 44497");
  ASSERT_TRUE(second.waitUntil(printed("FFT: "))) << output();
  second.interrupt();
  EXPECT_EQ(second.wait(), 0);
  EXPECT_THAT(output(), AllOf(HasSubstr("resumes at"), HasSubstr("stopped")));
  EXPECT_TRUE(folder.results().empty());
}

TEST_F(ProgramTest, ATuningThatIsStoppedFailsAndGivesNoFigure) {
  Child tuning = start("-tune 200003");
  ASSERT_TRUE(tuning.waitUntil(printed("timing plans"))) << output();
  tuning.interrupt();
  EXPECT_EQ(tuning.wait(), 1);
  EXPECT_THAT(output(), AllOf(HasSubstr("stopped before the end"), Not(HasSubstr("will use"))));
}

TEST_F(ProgramTest, ACpuThatWasNotNamedRefusesARealTestAndKeepsItsLine) {
  if (listDevices().at(0).gpu) GTEST_SKIP() << "the test would run";
  folder.write("worktodo.txt", "PRP=1,2,332220523,-1,81,0\n");
  EXPECT_EQ(run(""), Status::noDevice);
  EXPECT_THAT(output(), HasSubstr("-device 0"));
  EXPECT_EQ(folder.text("worktodo.txt"), "PRP=1,2,332220523,-1,81,0\n");
}

TEST_F(ProgramTest, EachFailureHasItsOwnStatusAndOneMessage) {
  const auto expectFailure = [&](Status got, Status expected, const std::string& part) {
    EXPECT_EQ(got, expected) << output();
    EXPECT_THAT(output(), HasSubstr(part));
    EXPECT_TRUE(folder.results().empty());
  };
  expectFailure(run("-prpp 127"), Status::usage, "-prpp");
  expectFailure(run("-prp 77936867"), Status::usage, "77936867");
  expectFailure(run("-prp 4294967311"), Status::usage, "4294967311");
  expectFailure(run("-dir missing -prp 127"), Status::usage, "missing");
  expectFailure(run("-prp 127 -device 99"), Status::noDevice, "device 99");
  expectFailure(runWithoutDrivers("-prp 127"), Status::noDevice, "no OpenCL device");
  const std::string huge = onWindows ? "2000000011" : "2147483659";
  expectFailure(run("-device 0 -maxAlloc 100 -prp " + huge), Status::memory, huge);
  expectFailure(run("-prp 127 -tmpDir missing"), Status::disk, "there is no folder");
  expectFailure(run("-prp 127 -results " + outside.path().string()), Status::disk, "Is a directory");
}

TEST_F(ProgramTest, AB1ThatTheComputerCannotHoldIsRefusedAtOnce) {
  if (onWindows) GTEST_SKIP() << "needs a limit on memory";
  Child limited("/bin/sh", {"-c", R"(ulimit -v 3000000; exec "$0" -pm1 9973 -B1 4000000000 -B2 0)", NIGHTJAR_BINARY},
                {.folder = folder.path(),
                 .output = outside / "output",
                 .environment = {{"XDG_CACHE_HOME", TEST_CACHE}, {"POCL_MAX_PTHREAD_COUNT", "2"}}});
  EXPECT_EQ(static_cast<Status>(limited.wait()), Status::memory) << output();
  EXPECT_THAT(output(), HasSubstr("needs 3434 MiB of the computer's memory"));
}

TEST_F(ProgramTest, VerifyChecksEveryFileAndFindsThemFromDir) {
  fs::copy(TEST_DATA "/proofs/9941-3.proof", folder / "good.proof");
  std::string proof = folder.text("good.proof");
  proof.at(100) ^= 1;
  folder.write("bad.proof", proof);
  const std::string flags = "-dir " + folder.path().string() + " -verify ";
  EXPECT_EQ(run(flags + "good.proof good.proof", {.folder = outside.path()}), Status::ok) << output();
  EXPECT_EQ(run(flags + "bad.proof good.proof", {.folder = outside.path()}), Status::failed);
  EXPECT_THAT(output(), AllOf(HasSubstr("bad.proof"), HasSubstr("good.proof")));
}

TEST_F(ProgramTest, AnotherTerminalSeesTheStatusAndEndsTheRun) {
  folder.write("worktodo.txt", "127\n");
  Child first = start("-wait");
  ASSERT_TRUE(first.waitUntil([&] { return pathExists(folder / "status.html"); })) << output();
  ASSERT_EQ(run("-status -json"), Status::ok);
  const nlohmann::json status = nlohmann::json::parse(output());
  EXPECT_EQ(status["running"], true);
  EXPECT_EQ(status["results"].at(0)["exponent"], 127);
  EXPECT_EQ(run("-stopAfter job"), Status::ok);
  EXPECT_EQ(first.wait(), 0);
  ASSERT_EQ(run("-status"), Status::ok);
  EXPECT_THAT(output(), HasSubstr("is not running"));
}

TEST(Service, IsNotRestartedAfterAStatusThatTheManualCallsFinal) {
  const std::string manual = readFile(TEST_DATA "/../../docs/reliability.md", mebibyte);
  std::string statuses;
  for (const std::string_view line : splitLines(manual)) {
    const std::vector<std::string_view> cells = splitFields(line, "|");
    if (cells.size() == 5 && cells[3] == "No") statuses += fmt::format("{}{}", statuses.empty() ? "" : " ", cells[1]);
  }
  EXPECT_THAT(readFile(TEST_DATA "/../../packaging/nightjar.service", mebibyte),
              HasSubstr("RestartPreventExitStatus=" + statuses + "\n"));
}

TEST_F(ProgramTest, AFullDiskLeavesTheOldCheckpointsWhole) {
  if (onWindows) GTEST_SKIP() << "needs a limit on file sizes";
  ASSERT_EQ(run("-prp 9941 -iters 1000 -proof 0"), Status::ok) << output();
  const std::vector<fs::path> before = listFolder(folder / "9941");
  limitFileSize(2000);
  const Status status = run("-prp 9941 -iters 10 -proof 0");
  limitFileSize(std::nullopt);
  EXPECT_EQ(status, Status::disk);
  EXPECT_THAT(output(), HasSubstr("File too large"));
  EXPECT_EQ(listFolder(folder / "9941"), before);
  ASSERT_EQ(run("-prp 9941 -proof 0"), Status::ok) << output();
  EXPECT_THAT(output(), HasSubstr("resumes at 1000"));
  EXPECT_EQ(folder.results().at(0)["status"], "P");
}

TEST_F(ProgramTest, WithoutAConsoleTheLogStaysOutOfOtherFiles) {
  ASSERT_EQ(run("-prp 127", {.outputClosed = true}), Status::ok) << output();
  EXPECT_EQ(folder.results().at(0)["status"], "P");
  EXPECT_EQ(folder.text(".nightjar/lock"), "");
}

TEST_F(ProgramTest, BenchPrintsJsonAndLeavesTheFolderAlone) {
  folder.write("worktodo.txt", "PRP=1,2,127,-1\n");
  ASSERT_EQ(run("-bench 11213 -json", {.errors = outside / "log"}), Status::ok) << output();
  const nlohmann::json row = nlohmann::json::parse(output());
  EXPECT_EQ(row["exponent"], 11213);
  for (const char* key : {"fft-length", "us-per-iteration", "us-per-stage1-bit", "us-per-stage2-product",
                          "ecm-stage1-ms-per-curve", "ecm-stage2-ms-per-curve"})
    EXPECT_GT(row.at(key), 0) << key;
  EXPECT_LT(row.at("roundoff"), 0.45);
  EXPECT_EQ(listFolder(folder.path()), std::vector{folder / "worktodo.txt"});
}

TEST_F(ProgramTest, TestPm1FindsListedFactorsByEachMethodAndFailsOnAMiss) {
  folder.write("worktodo.txt", "PRP=1,2,127,-1\n");
  const std::string rows = "10639,427251792503,433,587\n14549,653075513,181,181\n17483,56258790463,27,8513\n";
  outside.write("list.csv", rows);
  const std::string command = "-fft 1K -verbose -test-pm1 " + (outside / "list.csv").string();
  for (const auto& [flags, plan] : {std::pair{"", "P2 plan: paired"},
                                    {" -D 30030 -maxAlloc 1", " [2-9][0-9] rounds"},
                                    {" -stage2 poly -D 30", "P2 plan: poly"}}) {
    EXPECT_EQ(run(command + flags), Status::ok);
    EXPECT_THAT(output(), AllOf(HasSubstr("3 passed, 0 failed"), HasPattern(plan), Not(HasSubstr(" EE "))));
  }
  outside.write("list.csv", "14549,653075513,180,180\n");
  EXPECT_EQ(run(command), Status::failed);
  EXPECT_THAT(output(), HasSubstr("MISSED: found nothing"));
  EXPECT_EQ(listFolder(folder.path()), std::vector{folder / "worktodo.txt"});
}

TEST_F(ProgramTest, TestPm1DoesNotBlameTheDeviceForAFactorThatASpreadsheetRounded) {
  folder.write("list.csv", "2803,7492363483780,797,2399\n");  // for 7492363483783
  EXPECT_EQ(run("-test-pm1 list.csv"), Status::usage);
  EXPECT_THAT(output(), AllOf(HasSubstr("'7492363483780' does not divide M2803"), Not(HasSubstr("MISSED"))));
}

TEST_F(ProgramTest, EcmOnTheDeviceFindsAListedFactor) {
  folder.write("worktodo.txt", "ECM2=1,2,3061,-1,937,3359,2,275038276201540\n");
  ASSERT_EQ(run(""), Status::ok) << output();
  const nlohmann::json result = folder.results().at(0);
  EXPECT_THAT(result.at("factors").dump(), HasSubstr("39770030257"));
  EXPECT_GT(result.at("fft-length"), 0);
  EXPECT_THAT(output(), Not(HasSubstr(" EE ")));
}

TEST_F(ProgramTest, SelfTestPasses) {
  EXPECT_EQ(run("-selftest 11213"), Status::ok);
  EXPECT_THAT(output(), AllOf(HasSubstr("7 passed, 0 failed"), HasPattern("plan +M11213: .* us a squaring"),
                              Not(HasSubstr("FAILED"))));
  EXPECT_TRUE(listFolder(folder.path()).empty());
}

}  // namespace nightjar
