#include <thread>

#include "math/mersenne.h"
#include "queue/queue_folder.h"
#include "support/expect_error.h"
#include "support/system/system.h"

namespace nightjar {
namespace {

TEST_F(QueueTest, AllWorkRunsAndEveryOtherByteStays) {
  put("worktodo.txt",
      "\uFEFFPRP=127\r\n[Worker #1]\r\n# caf\u00E9 \r\nECM2=1,2,1277,+1,5,5,1\r\n test = 521 # x\r\n\r\nPRP=100\n607");
  runOnce();
  EXPECT_EQ(reported(), "127 LL, 521 LL, 607 LL");
  EXPECT_EQ(get("worktodo.txt"), "\uFEFF[Worker #1]\r\n# caf\u00E9 \r\nECM2=1,2,1277,+1,5,5,1\r\n\r\nPRP=100\n");
  EXPECT_EQ(timesLogged("passed over"), 2U);
  EXPECT_EQ(timesLogged("worktodo.txt line 7 is passed over (exponent-not-prime)"), 1U);
  EXPECT_EQ(files(), "results.txt worktodo.txt");
}

TEST_F(QueueTest, ALineIsRewrittenAfterPm1WithItsCommentAndEnding) {
  put("worktodo.txt", "PRP=1,2,127,-1,70,1.3 # first\r\nPRP=521");
  WorkQueue queue(settings(), log);
  finishNext(queue);
  EXPECT_EQ(get("worktodo.txt"), "PRP=N/A,1,2,127,-1,70,0 # first\r\nPRP=521\r\n");
  EXPECT_EQ(next(queue).exponent, 127U);
}

TEST_F(QueueTest, ALineRewrittenMidRunIsRemovedAndGivesItsNewAid) {
  const std::string aid(32, 'A');
  put("worktodo.txt", "PRP=1,2,127,-1\n");
  WorkQueue queue(settings(), log);
  const Task task = next(queue);
  put("worktodo.txt", "Test=127\nPRPDC=" + aid + ",1,2,127,-1,70,0\n");
  queue.finish(task, instantOutcome(task));
  EXPECT_EQ(get("worktodo.txt"), "Test=127\n");
  EXPECT_NE(get("results.txt").find("\"aid\":\"" + aid), std::string::npos);
}

TEST_F(QueueTest, ALineChangedIntoOtherWorkStaysAndTheResultIsStillWritten) {
  put("worktodo.txt", "Pminus1=1,2,127,-1,100,1000\n");
  WorkQueue queue(settings(), log);
  const Task task = next(queue);
  put("worktodo.txt", "Pminus1=1,2,127,-1,200,1000\n");
  queue.finish(task, instantOutcome(task));
  EXPECT_EQ(reported(), "127 LL");
  EXPECT_EQ(next(queue).b1, 200U);
}

TEST_F(QueueTest, AnExponentThatIsOutIsSkippedAndMayFinishLate) {
  put("worktodo.txt", "Pfactor=127\nPRP=127\nPRP=521\n");
  WorkQueue queue(settings(), log);
  const Task slow = next(queue);
  finishNext(queue);
  EXPECT_FALSE(queue.take());
  queue.finish(slow, instantOutcome(slow));
  EXPECT_EQ(reported(), "521 LL, 127 LL");
  EXPECT_EQ(get("worktodo.txt"), "PRP=127\n");
}

TEST_F(QueueTest, ACertGoesFirstOnceItsStartFileIsThere) {
  put("worktodo.txt", "Cert=1,2,89,-1,10\nPRP=127\nPRP=521\nPRP=607\n");
  WorkQueue queue(settings(), log);
  finishNext(queue);
  finishNext(queue);
  EXPECT_EQ(timesLogged("M89.cert"), 1U);
  put("worktodo.txt", "PRP=607\nCert=1,2,89,-1,10\n");
  put("M89.cert", "start");
  drainQueue(queue);
  EXPECT_EQ(reported(), "127 LL, 521 LL, 89 LL, 607 LL");
  EXPECT_EQ(files(), "results.txt worktodo.txt");
}

TEST_F(QueueTest, LeftoversGoWithTheFoldersThatTheyLeaveEmpty) {
  put("worktodo.txt", "127\n");
  for (const char* name : {"127/proof/64", "ll-127/a", "ll-127/mine", "tmp/127/proof/32"}) put(name, "");
  WorkQueue queue(settings(), log);
  queue.finish(next(queue), {.leftovers = {*this / "127/proof/64", *this / "ll-127/a", *this / "tmp/127/proof/32"}});
  EXPECT_EQ(files(), "ll-127/mine results.txt worktodo.txt");
  EXPECT_FALSE(pathExists(*this / "127") || pathExists(*this / "tmp/127"));
  EXPECT_TRUE(pathExists(*this / "tmp"));
}

TEST_F(QueueTest, APassedOverLineStaysAndSmallestGoesFirst) {
  put("worktodo.txt", "607\n127\n521\n");
  WorkQueue queue({.files = {.folder = *this / "", .smallestFirst = true}}, log);
  queue.passOver(next(queue), "too large");
  drainQueue(queue);
  EXPECT_EQ(reported(), "521 LL, 607 LL");
  EXPECT_EQ(get("worktodo.txt"), "127\n");
}

TEST_F(QueueTest, AJobFromTheCommandLineLeavesTheWorkAlone) {
  put("worktodo.txt", "127\n");
  put("worktodo.add", "521\n");
  put("mine.txt", "a note with no newline");
  runQueueOnce({.files = {.folder = *this / "", .results = "mine.txt"}, .only = Task{.exponent = 127, .testsSaved = 1}},
               log);
  EXPECT_EQ(reported("mine.txt"), "?, 127 PM1, 127 LL");
  EXPECT_EQ(get("worktodo.txt") + get("worktodo.add"), "127\n521\n");
}

TEST_F(QueueTest, NumberedFilesTakeTurnsAndKeepTheirOwnResults) {
  put("worktodo-0.txt", "127\n521\n");
  put("worktodo-1.txt", "607\n");
  WorkQueue queue(settings(), log);
  EXPECT_EQ(queue.logFile().filename(), "gpuowl-0.log");
  finishNext(queue);
  finishNext(queue);
  EXPECT_EQ(reported("results-0.txt"), "127 LL");
  EXPECT_EQ(reported("results-1.txt"), "607 LL");
}

TEST_F(QueueTest, ALinkedWorkFileStaysALinkWithItsPermissions) {
  put("real/work", "127\n# x\n");
  fs::permissions(*this / "real/work", fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write);
  const fs::perms permissions = fs::status(*this / "real/work").permissions();
  onWindows ? fs::create_hard_link(*this / "real/work", *this / "worktodo.txt")  // a symbolic one takes a privilege
            : fs::create_symlink("real/work", *this / "worktodo.txt");
  runOnce();
  EXPECT_EQ(get("real/work"), "# x\n");
  EXPECT_EQ(fs::status(*this / "real/work").permissions(), permissions);
}

TEST_F(QueueTest, ResultsCannotGoToTheWorkFileByAnyName) {
  put("worktodo.txt", "127\n");
  fs::create_hard_link(*this / "worktodo.txt", *this / "linked");
  for (const char* name : {"./worktodo.txt", "linked", onWindows ? "WorkToDo.TXT" : "worktodo.txt"}) {
    expectError(Status::usage, "names the work file",
                [&] { runQueueOnce({.files = {.folder = *this / "", .results = name}}, log); });
  }
  EXPECT_EQ(get("worktodo.txt"), "127\n");
}

TEST_F(QueueTest, ASecondInstanceIsRefusedUntilTheFirstIsGone) {
  {
    const WorkQueue first(settings(), log);
    expectError(Status::busy, "already running", [&] { const WorkQueue second(settings(), log); });
  }
  EXPECT_NO_THROW(runOnce());
}

TEST_F(QueueTest, AForeignLockHoldsBackResultsButNoWork) {
  for (const char* lock : {"worktodo.txt.lck", "results.txt.lck"}) {
    removePath(*this / "results.txt");
    put("worktodo.txt", "PRP=1,2,127,-1,70,1\n521\n");
    put("127/p1", "");
    put(lock, "");
    {
      WorkQueue queue(settings(), log);
      const Task task = next(queue);
      Outcome outcome = instantOutcome(task);
      outcome.leftovers = {*this / "127"};
      queue.finish(task, outcome);
      put("127/prp", "");
      finishNext(queue);
      finishNext(queue);
      EXPECT_FALSE(queue.take());
      EXPECT_TRUE(queue.mayBringWork());
      queue.close();
    }
    EXPECT_EQ(timesLogged(std::string(lock) + ", which another program holds"), 1U);
    EXPECT_EQ(get("results.txt") + get(lock), "(none)");
    removePath(*this / lock);
    runOnce();
    EXPECT_EQ(reported(), "127 PM1, 127 LL, 521 LL");
    EXPECT_EQ(files(), "127/prp results.txt worktodo.txt");
  }
}

TEST_F(QueueTest, AHalfWrittenLineIsNotRunWhileItsWriterHoldsTheLock) {
  put("worktodo.txt", "Test=127");
  put("worktodo.txt.lck", "");
  WorkQueue queue(settings(), log);
  EXPECT_FALSE(queue.take());
  EXPECT_TRUE(queue.mayBringWork());
  put("worktodo.txt", "Test=1279\n");
  EXPECT_EQ(next(queue).exponent, 1279U);
}

TEST_F(QueueTest, AResultIsKeptWhileItsFileIsUnwritableAndTheNextStartSaysSo) {
  put("worktodo.txt", "127\n");
  {
    WorkQueue queue(settings(), log);
    createFolder(*this / "results.txt");
    expectError(Status::disk, "results.txt: Is a directory", [&] { drainQueue(queue); });
  }
  EXPECT_EQ(get("worktodo.txt"), "127\n");
  expectError(Status::disk, "results.txt: Is a directory", [&] { const WorkQueue queue(settings(), log); });
  removePath(*this / "results.txt");
  EXPECT_FALSE(WorkQueue(settings(), log).take());
  EXPECT_EQ(reported(), "127 LL");
}

TEST_F(QueueTest, WaitingPicksUpAdditions) {
  put("worktodo.txt", "# no newline");
  WorkQueue queue({.files = {.folder = *this / ""}, .wait = true}, log);
  EXPECT_FALSE(queue.take());
  EXPECT_TRUE(queue.mayBringWork());
  put("worktodo.add", "\uFEFF127\r\n521");
  queue.poll();
  EXPECT_EQ(get("worktodo.txt"), "# no newline\n127\r\n521\r\n");
  EXPECT_EQ(files(), "worktodo.txt");
}

TEST_F(QueueTest, AnAdditionMadeJustBeforeTheStartIsNotMissed) {
  replaceFile(*this / "worktodo.add", "127\n");
  runOnce();
  EXPECT_EQ(reported(), "127 LL");
}

TEST_F(QueueTest, OtherEncodingsAreNamedAndLeftAsTheyAre) {
  const std::string utf16(
      "\xFF\xFE"
      "7\0\r\0\n\0",
      8);
  for (const std::string name : {"worktodo.txt", "worktodo.add"}) {
    put(name, utf16);
    expectError(Status::usage, name + " is not UTF-8 at line 1: it has zero bytes", [&] { runOnce(); });
    EXPECT_EQ(get(name), utf16);
    removePath(*this / name);
  }
  put("worktodo.txt", "127 # caf\xE9\n");
  runOnce();
  EXPECT_EQ(reported(), "127 LL");
  EXPECT_EQ(timesLogged("Latin-1"), 1U);
}

TEST_F(QueueTest, AHugeFileIsRefusedAndALongQueueWorks) {
  put("worktodo.txt", "");
  fs::resize_file(*this / "worktodo.txt", u64{1} << 30);
  expectError(Status::disk, "the limit is 67108864", [&] { runOnce(); });
  std::string text;
  for (int line = 0; line < 100'000; ++line) text += line % 2 == 0 ? "PRP=127\n" : "ECM=" + std::to_string(line) + '\n';
  put("worktodo.txt", text);
  WorkQueue queue(settings(), log);
  finishNext(queue);
  EXPECT_TRUE(get("worktodo.txt") == "     #~\n" + text.substr(8));  // the other lines have not been moved
  queue.close();
  EXPECT_TRUE(get("worktodo.txt") == text.substr(8));
  EXPECT_EQ(timesLogged("49900 more lines"), 1U);
}

TEST_F(QueueTest, InstancesShareAPoolWithNoLineLostOrRunTwice) {
  std::string lines;
  std::vector<u32> exponents;
  for (u32 p = 101; exponents.size() < 30; ++p) {
    if (isPrime(p)) lines += std::to_string(exponents.emplace_back(p)) + '\n';
  }
  put("pool/worktodo.txt", "# pool\n" + lines.substr(0, 80));
  put("pool/worktodo.add", lines.substr(80));
  {
    std::vector<std::jthread> instances;
    for (const char* name : {"0", "1", "2"}) {
      createFolder(*this / name);
      instances.emplace_back(
          [this, name] { runQueueOnce({.files = {.folder = *this / name, .pool = "../pool"}}, log); });
    }
  }
  const std::string summary = reported("pool/results.txt");
  EXPECT_EQ(std::ranges::count(summary, ','), 29);
  for (const u32 p : exponents) EXPECT_NE(summary.find(std::to_string(p)), std::string::npos) << p;
  EXPECT_EQ(get("pool/worktodo.txt"), "# pool\n");
}

TEST_F(QueueTest, AnInstanceThatCanRunNothingLeavesThePoolToTheOthers) {
  put("pool/worktodo.txt", "3\n5\n7\n11\n13\n");
  WorkQueue queue({.files = {.folder = *this / "", .pool = "pool"}}, log);
  while (const std::optional<Task> task = queue.take()) queue.passOver(*task, "too large");
  EXPECT_EQ(get("worktodo.txt"), "3\n5\n7\n");
  EXPECT_EQ(get("pool/worktodo.txt"), "11\n13\n");
}

// The ticket is a P-1 result of format version 1, of which a power cut left the first 20 bytes in the results file.
TEST_F(QueueTest, AStoredTicketCompletesATornResult) {
  put(".nightjar/000000000-0.ticket", readFile(TEST_DATA "/work/version-1.ticket", 1000));
  put("worktodo.txt", "PRP=1,2,127,-1,70,1\n");
  put("results.txt", R"({"status":"NF","expo)");
  runOnce();
  EXPECT_EQ(reported(), "127 PM1, 127 LL");
  EXPECT_TRUE(get("results.txt").starts_with(R"({"status":"NF","exponent":127,)"));
}

TEST_F(QueueTest, ADamagedTicketIsNeverDropped) {
  put(".nightjar/000000000-0.ticket", readFile(TEST_DATA "/work/version-1.ticket", 1000).substr(0, 99));
  expectError(Status::disk, "is damaged", [&] { runOnce(); });
}

}  // namespace
}  // namespace nightjar
