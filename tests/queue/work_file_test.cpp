// The work file as users and their programs treat it while we run.
#include "queue/queue_folder.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

using SharedFileTest = QueueTest;

TEST_F(SharedFileTest, AShellThatHoldsTheFileOpenLosesNoLine) {
  for (const File::Mode mode : {File::Mode::append, File::Mode::overwrite}) {  // >> and >
    removePath(*this / "results.txt");
    WorkQueue queue(settings(), log);
    {
      File shell(*this / "worktodo.txt", mode);
      shell.write("PRP=1,2,89,-1,70,1\nTest=127\nTest=52");
      for (int job = 0; job < 3; ++job) finishNext(queue);
      EXPECT_FALSE(queue.take());
      EXPECT_TRUE(queue.mayBringWork());
      shell.write("1\n");
    }
    drainQueue(queue);
    EXPECT_EQ(reported(), "127 LL, 89 PM1, 89 LL, 521 LL");
    EXPECT_EQ(get("worktodo.txt"), "");
  }
}

TEST_F(SharedFileTest, AnAdditionThatIsStillOpenIsLeftToItsWriter) {
  WorkQueue queue(settings(), log);
  {
    File shell(*this / "worktodo.add", File::Mode::overwrite);
    shell.write("Test=127\n");
    fs::last_write_time(*this / "worktodo.add", fs::file_time_type::clock::now() - std::chrono::minutes(1));
    EXPECT_FALSE(queue.take());
    shell.write("Test=521\n");
  }
  drainQueue(queue);
  EXPECT_EQ(reported(), "127 LL, 521 LL");
}

TEST_F(SharedFileTest, HalfALineThatAppearsDuringARunWaitsForItsEnd) {
  put("worktodo.txt", "");
  WorkQueue queue(settings(), log);
  EXPECT_FALSE(queue.take());
  appendFile(*this / "worktodo.txt", "Test=127");
  fs::last_write_time(*this / "worktodo.txt", fs::file_time_type::clock::now() - std::chrono::seconds(3));
  EXPECT_FALSE(queue.take());
  appendFile(*this / "worktodo.txt", "9\n");
  EXPECT_EQ(next(queue).exponent, 1279U);
}

// A hard link, like a single-file mount, is lost by a rename.
TEST_F(SharedFileTest, TheFileIsNeverReplaced) {
  put("outside", "PRP=1,2,127,-1,70,1\n521\n# no newline");
  fs::create_hard_link(*this / "outside", *this / "worktodo.txt");
  runOnce();
  EXPECT_EQ(reported(), "127 PM1, 127 LL, 521 LL");
  EXPECT_EQ(get("outside"), "# no newline\n");
}

TEST_F(SharedFileTest, AMissingLastNewlineStaysMissingWhenALineAboveGoes) {
  put("worktodo.txt", "127\r\n# end");
  runOnce();
  EXPECT_EQ(get("worktodo.txt"), "# end");
}

TEST_F(SharedFileTest, AReaderDelaysOnlyTheRemovalOfFiller) {
  put("worktodo.txt", "PRP=1,2,127,-1,70,1\n# end\n");
  {
    const File pager(*this / "worktodo.txt", File::Mode::read);
    runOnce();
    EXPECT_EQ(reported(), "127 PM1, 127 LL");
    EXPECT_EQ(withoutFiller(get("worktodo.txt")), "# end\n");
  }
  runOnce();
  EXPECT_EQ(get("worktodo.txt"), "# end\n");
}

TEST_F(SharedFileTest, ASecondFolderOnTheSameFileIsRefused) {
  put("a/worktodo.txt", "127\n521\n");
  createFolder(*this / "b");
  fs::create_hard_link(*this / "a/worktodo.txt", *this / "b/worktodo.txt");
  const auto startSecond = [&] { const WorkQueue second({.files = {*this / "b"}}, log); };
  {
    WorkQueue first({.files = {*this / "a"}}, log);
    expectError(Status::busy, "already works through worktodo.txt", startSecond);
    finishNext(first);
    expectError(Status::busy, "already works through worktodo.txt", startSecond);
  }
  EXPECT_NO_THROW(startSecond());
}

TEST_F(SharedFileTest, AnAdditionWaitsUntilItFits) {
  const std::string comment = '#' + std::string(33 << 20, 'x') + '\n';
  put("worktodo.txt", "127\n" + comment);
  put("worktodo.add", "521\n" + comment);
  expectError(Status::usage, "worktodo.add waits until its lines fit", [&] { runOnce(); });
  EXPECT_EQ(reported(), "127 LL");
  EXPECT_EQ(fs::file_size(*this / "worktodo.add"), comment.size() + 4);
}

TEST_F(SharedFileTest, NumberedFilesAreServedWheneverTheyAppear) {
  put("worktodo-1.txt", "607\n");
  WorkQueue queue(settings(), log);
  finishNext(queue);
  EXPECT_FALSE(queue.take());
  put("worktodo-0.txt", "127\n");
  const Task task = next(queue);
  EXPECT_EQ(queue.logFileOf(task).filename(), "gpuowl-0.log");
  queue.finish(task, instantOutcome(task));
  EXPECT_EQ(reported("results-0.txt") + ", " + reported("results-1.txt"), "127 LL, 607 LL");
}

TEST_F(SharedFileTest, ResultsGoWhereAnAutoPrimeNetForTrialFactoringLooks) {
  for (const auto& [settings, name] : {std::pair{"mfaktc = True\n", "results.json.txt"},
                                       {"mfakto = True\r\nresultsfile = tf.txt\r\n", "tf.txt"},
                                       {"mfaktc = False\ngpuowl = True\n", "results.txt"}}) {
    put("prime.ini", std::string("[PrimeNet]\n") + settings);
    put("worktodo.txt", "Factor=1009,20,21\n");
    runOnce();
    EXPECT_EQ(reported(name), "1009 TF");
  }
}

// The edit is of format version 1. It removes Test=127 from above Test=521, and a power cut has torn it.
TEST_F(SharedFileTest, AStoredEditCompletesATornFile) {
  put(".worktodo.txt.edit", readFile(TEST_DATA "/work/version-1.edit", 1000));
  put("worktodo.txt", "Test=527\nTest=521\nTest=607\n");
  runOnce();
  EXPECT_EQ(reported(), "521 LL, 607 LL");
  EXPECT_EQ(files(), "results.txt worktodo.txt");
}

}  // namespace
}  // namespace nightjar
