// Which line comes next, and what a result does to the other lines.
#include "queue/queue_folder.h"

namespace nightjar {
namespace {

using LineChoiceTest = QueueTest;

TEST_F(LineChoiceTest, AFactorCancelsTheTestsOfTheWholeNumberOnly) {
  put("pool/worktodo.txt", "DoubleCheck=10039\n");
  put("worktodo.txt", "Pfactor=10039\nPRP=1,2,10039,-1,50,0 # mine\r\nPRP=1,2,11,-1\nTest=10039");
  WorkQueue queue({.files = {*this / "", "pool"}}, log);
  queue.finish(next(queue), {{{10039, 0, Pm1Result{.b1 = 100, .factors = {45613381103_mpz}}}}});
  EXPECT_EQ(get("worktodo.txt"),
            "# M10039 has the factor 45613381103: PRP=1,2,10039,-1,50,0 # mine\r\nPRP=1,2,11,-1\n"
            "# M10039 has the factor 45613381103: Test=10039\r\n");
  EXPECT_EQ(get("pool/worktodo.txt"), "# M10039 has the factor 45613381103: DoubleCheck=10039\n");

  put("worktodo.txt", "Pfactor=11\nPRP=1,2,11,-1,\"23\"\n");
  queue.finish(next(queue), {{{11, 0, Pm1Result{.b1 = 100, .factors = {23}}}}});
  EXPECT_EQ(get("worktodo.txt"), "PRP=1,2,11,-1,\"23\"\n");
}

// The entry is of format version 2: a P-1 factor of M11, with its cancellation still to do.
TEST_F(LineChoiceTest, AStoredEntryStillCancels) {
  put(".nightjar/000000000-0.ticket", readFile(TEST_DATA "/work/version-2.ticket", 1000));
  put("worktodo.txt", "Pfactor=11\nTest=11\n");
  runOnce();
  EXPECT_EQ(reported(), "11 PM1");
  EXPECT_EQ(get("worktodo.txt"), "# M11 has the factor 23: Test=11\n");
}

TEST_F(LineChoiceTest, InAPoolOnlyTheLastResultOfAnAssignmentHasItsAid) {
  const std::string aid(32, 'A');
  put("pool/worktodo.txt", "PRP=" + aid + ",1,2,127,-1,50,1\n");
  WorkQueue queue({.files = {*this / "", "pool"}}, log);
  finishNext(queue);
  EXPECT_EQ(get("pool/results.txt").find(aid), std::string::npos);
  finishNext(queue);
  EXPECT_EQ(reported("pool/results.txt"), "127 PM1, 127 LL");
  EXPECT_NE(get("pool/results.txt").find(aid), std::string::npos);
}

TEST_F(LineChoiceTest, AReportedAssignmentThatAnEditorBringsBackDoesNotRunAgain) {
  const std::string old = fmt::format("Test={0:A<32},127,60,0\nTest=521\n", "");
  put("worktodo.txt", old);
  runOnce();
  put("worktodo.txt", old + fmt::format("PRP={0:A<32},1,2,127,-1\nDoubleCheck={0:B<32},127\n", ""));
  runOnce();
  EXPECT_EQ(reported(), "127 PM1, 127 LL, 521 LL, 521 LL, 127 LL, 127 LL");
  EXPECT_EQ(timesLogged("is dropped, since results.txt has its result"), 1U);
  EXPECT_EQ(get("worktodo.txt"), "");
}

TEST_F(LineChoiceTest, ACardThatAwaitsAGcdTakesNoSecondTest) {
  put("pool/worktodo.txt", "PRP=1,2,127,-1,50,1\nPRP=1,2,521,-1,50,0\nPfactor=607\n");
  WorkQueue queue({.files = {*this / "", "pool"}}, log);
  EXPECT_EQ(next(queue).exponent, 127U);
  EXPECT_EQ(next(queue, {.awaited = {127}}).exponent, 607U);
  EXPECT_FALSE(queue.take({.awaited = {127, 607}}));
  EXPECT_EQ(get("pool/worktodo.txt"), "PRP=1,2,521,-1,50,0\n");
  EXPECT_EQ(next(queue, {.awaited = {607}}).exponent, 521U);  // no test follows that one
}

TEST_F(LineChoiceTest, ATestIsAnsweredWithTheFactorsThatItsLineHasAtTheEnd) {
  for (const bool inTime : {true, false}) {
    put("worktodo.txt", "PRP=1,2,11,-1\n");
    put("11/checkpoint", "");
    WorkQueue queue(settings(), log);
    const Task task = next(queue);
    put("worktodo.txt", "PRP=1,2,11,-1,\"23\"\n");
    const PrpResult result{.knownFactors = inTime ? queue.knownFactorsNow(task) : task.knownFactors};
    queue.finish(task, {.results = {{11, 0, result}}, .leftovers = {*this / "11/checkpoint"}});
    EXPECT_EQ(get("worktodo.txt").empty(), inTime);
    EXPECT_EQ(pathExists(*this / "11/checkpoint"), !inTime);
  }
}

TEST_F(LineChoiceTest, KeptFilesMakeWayOnlyForTheSameWork) {
  put("worktodo.txt", "PRP=1,2,11,-1\nPRP=1,2,11,-1,\"23\"\nPRPDC=1,2,11,-1,70,0\n");
  put("11/checkpoint", "");
  for (const char* expected : {"11/checkpoint", "11/checkpoint", "11/reported-1/checkpoint"}) {
    WorkQueue queue({.files = {*this / ""}, .keepFiles = true}, log);
    const Task task = next(queue);
    queue.prepare(task);
    queue.finish(task, {.leftovers = {*this / "11/checkpoint"}});
    EXPECT_TRUE(pathExists(*this / expected)) << files();
  }
}

TEST_F(LineChoiceTest, OnlyFoldersOfOurOwnMakingAreRemoved) {
  for (const std::string temporary : {"scratch127", "x/127"}) {
    put("worktodo.txt", "127\n");
    put(temporary + "/127/proof/64", "");
    WorkQueue queue({.files = {.folder = *this / "", .tmpDir = temporary}}, log);
    queue.finish(next(queue), {.leftovers = {*this / temporary / "127/proof/64"}});
    EXPECT_TRUE(pathExists(*this / temporary));
    EXPECT_FALSE(pathExists(*this / temporary / "127"));
  }
}

TEST_F(LineChoiceTest, APostponedLineLetsOthersRunAndComesBack) {
  put("worktodo.txt", "PRP=11\nPRP=1,2,11,-1,\"23\"\nTest=127\n");
  WorkQueue queue(settings(), log);
  queue.postpone(next(queue), Postponed(Status::disk, "the disk is full"));
  EXPECT_EQ(next(queue).exponent, 127U);
  queue.release({.exponent = 127});
  drainQueue(queue);
  EXPECT_EQ(reported(), "127 LL, 11 LL, 11 LL");
  EXPECT_EQ(timesLogged("will be tried again: the disk is full"), 1U);
}

TEST_F(LineChoiceTest, ALineTooLargeForOneCardGoesToAnother) {
  put("worktodo.txt", "127\n");
  WorkQueue queue(settings(), log);
  queue.passOver(next(queue), "too large", 0);
  EXPECT_FALSE(queue.take({.card = 0}));
  EXPECT_EQ(next(queue, {.card = 1}).exponent, 127U);
}

TEST_F(LineChoiceTest, EachCardHasItsOwnNumberedFileAndHelpsOutWhenThatIsEmpty) {
  put("worktodo-0.txt", "127\n521\n");
  put("worktodo-1.txt", "607\n");
  WorkQueue queue(settings(), log);
  EXPECT_EQ(next(queue, {.card = 1, .cards = 2}).exponent, 607U);
  EXPECT_EQ(next(queue, {.card = 0, .cards = 2}).exponent, 127U);
  EXPECT_EQ(next(queue, {.card = 1, .cards = 2}).exponent, 521U);
}

}  // namespace
}  // namespace nightjar
