#include <gmock/gmock.h>

#include "ibdwt/tune/card.h"
#include "support/devices/mock_driver.h"
#include "support/expect_error.h"
#include "support/faulty_engine.h"
#include "support/job_folder.h"
#include "support/log_capture.h"
#include "support/reference.h"

namespace nightjar {

TEST(WorkLoop, ATaskThatDoesNotFitStaysBlocksNothingAndSetsTheStatus) {
  const LogCapture log;
  const JobFolder folder;
  folder.write("worktodo.txt", "PRP=1,2,9941,-1\nPRP=1,2,127,-1\n");
  GmpEngineSource engines(2000);
  EXPECT_EQ(folder.work(engines), Status::memory);
  EXPECT_EQ(folder.text("worktodo.txt"), "PRP=1,2,9941,-1\n");
  EXPECT_EQ(folder.results().at(0)["exponent"], 127);
}

TEST(WorkLoop, AJobWhoseFolderCannotBeWrittenStaysAndTheOthersRun) {
  const JobFolder folder;
  folder.write("worktodo.txt", "PRP=521\nTest=127\n");
  folder.write("521", "a file in the folder's place");
  GmpEngineSource engines;
  EXPECT_EQ(folder.work(engines), Status::disk);
  EXPECT_EQ(folder.text("worktodo.txt"), "PRP=521\n");
  EXPECT_EQ(folder.results().at(0)["exponent"], 127);
}

TEST(WorkLoop, ADoubleCheckIsRunAgainThoughTheFirstTestsFilesAreKept) {
  JobFolder folder;
  folder.options.keepFiles = true;
  folder.write("worktodo.txt", "Test=2213\nDoubleCheck=2213\n");
  FaultyEngineSource engines;
  EXPECT_EQ(folder.work(engines), Status::ok);
  EXPECT_GE(engines.faults.products, 2 * 2211U);
  EXPECT_EQ(folder.results().at(1)["res64"], llRes64(2213));
  EXPECT_TRUE(pathExists(folder / "ll-2213/reported-1"));
}

TEST(WorkLoop, AFactorSparesTheTestThatFollows) {
  const JobFolder folder;
  folder.write("worktodo.txt", "Pminus1=1,2,2017,-1,463,463\nPRP=1,2,2017,-1,50,0\n");
  GmpEngineSource engines;
  EXPECT_EQ(folder.work(engines), Status::ok);
  EXPECT_EQ(folder.results().size(), 1U);
  EXPECT_EQ(folder.text("worktodo.txt"), "# M2017 has the factor 9338711: PRP=1,2,2017,-1,50,0\n");
}

TEST(WorkLoop, VerboseLogsMore) {
  for (const bool verbose : {false, true}) {
    const LogCapture log;
    JobFolder folder;
    folder.options.verbose = verbose;
    folder.write("worktodo.txt", "127\n");
    GmpEngineSource engines;
    folder.work(engines);
    EXPECT_EQ(log.has("127 is read as PRP=N/A,1,2,127,-1"), verbose);
  }
}

TEST(WorkLoop, TheLogSaysInWordsWhatStartsAndHowATestEnds) {
  const LogCapture log;
  const JobFolder folder;
  folder.write("worktodo.txt",
               "PRP=1,2,127,-1,0,1\nTest=0123456789ABCDEF0123456789ABCDEF,521\nTest=23\nPRP=29\n"
               "PRP=1,2,11,-1,\"23\"\n");
  GmpEngineSource engines;
  EXPECT_EQ(folder.work(engines), Status::ok);
  for (const char* line :
       {" starting P-1 of M127\n", " starting a PRP test of M127\n", " M127 is a probable prime\n",
        " starting an LL test of M521, assignment 0123456789ABCDEF0123456789ABCDEF\n", " M521 is prime\n",
        " M23 is not prime\n", " M29 is not prime\n", " the cofactor of M11 is a probable prime\n"}) {
    EXPECT_TRUE(log.has(line)) << line;
  }
}

TEST(WorkLoop, AMissingWorkFileIsNotCalledFinished) {
  const LogCapture log;
  const JobFolder folder;
  GmpEngineSource engines;
  EXPECT_EQ(folder.work(engines), Status::ok);
  EXPECT_TRUE(log.has(fmt::format("there is no file {}", fs::canonical(folder.path()) / "worktodo.txt")));
  EXPECT_FALSE(log.has("rename"));
  folder.write("worktodo.txt.txt", "127\n");
  EXPECT_EQ(folder.work(engines), Status::ok);
  EXPECT_TRUE(log.has("; rename worktodo.txt.txt"));
  EXPECT_FALSE(log.has("is left"));
  folder.write("worktodo.txt", "Pplus1=1,2,1277,-1,50000,5000000,1\n");
  EXPECT_EQ(folder.work(engines), Status::ok);
  EXPECT_TRUE(log.has("no work that can run is left in worktodo.txt"));
}

TEST(WorkLoop, AskingForFp64OnACardWithoutItGivesOneLineAndTheWorkStays) {
  const LogCapture log;
  const JobFolder folder;
  folder.write("worktodo.txt", "PRP=1,2,86243,-1\n");
  MockState state;
  state.capabilities = {.name = "Old card", .maxGroupSize = 256, .localBytes = 32768};
  const Route route{state.capabilities, [&] { return manage(std::make_unique<MockDriver>(state), {}, {}); }};
  const Stop stop;
  Card engines({.routes = {route}}, {.wishes = {.others = false}}, testLog(), stop);
  expectError(Status::noDevice, "Old card has no double precision", [&] { folder.work(engines); });
  EXPECT_EQ(folder.text("worktodo.txt"), "PRP=1,2,86243,-1\n");
}

}  // namespace nightjar
