// Every change that the queue makes to the disk is followed by a sync. These tests kill the process, or report a full
// disk, at each one in turn.
#include <atomic>

#include "base/error.h"
#include "queue/queue_folder.h"
#include "support/child.h"

namespace nightjar {
namespace {

QueueSettings poolSettings(const fs::path& folder) {
  return {.folder = folder, .pool = "../pool", .computer = folder.filename().string()};
}

QueueSettings commandSettings(const fs::path& folder) {
  return {.folder = folder, .only = Task{.exponent = 127, .testsSaved = 1}};
}

// The arguments are the sync to die at, the kind of run, and the folder.
const Role doomedQueue("queue", [](const Arguments& arguments) {
  setLogConsole(Console::none);
  beforeEachSync([left = std::stoi(arguments[0])]() mutable {
    if (left-- == 0) dieNow();
    return true;
  });
  const fs::path folder = arguments[2];
  if (arguments[1] == "command") {  // to just before the exit
    WorkQueue queue(commandSettings(folder));
    while (const std::optional<Task> task = queue.take()) queue.finish(*task, instantOutcome(*task));
  } else {
    runQueueOnce(arguments[1] == "pool" ? poolSettings(folder) : QueueSettings{.folder = folder});
  }
  return 0;
});

class QueueCrashTest : public testing::Test {
 protected:
  // Whether the run was killed before its end.
  static bool killedAtSync(int sync, const fs::path& folder, const std::string& kind = "file") {
    const int status = doomedQueue.start({std::to_string(sync), kind, folder.string()}).wait();
    EXPECT_TRUE(status == 0 || status == Child::killed) << status;
    return status == Child::killed;
  }

  // Equal lines with equal results, a line that is rewritten, one with two results, a start file and an addition.
  static void fill(const QueueFolder& folder) {
    folder.put("worktodo.txt", "9689\n9689\n# note\nPRP=1,2,127,-1,70,1\nCert=1,2,89,-1,10\n");
    folder.put("worktodo.add", "Factor=1009,20,22\n");
    folder.put("M89.cert", "start");
  }

  static void expectAllDoneOnce(const QueueFolder& folder) {
    EXPECT_EQ(folder.reported(), "89 LL, 9689 LL, 9689 LL, 127 PM1, 127 LL, 1009 TF, 1009 TF");
    EXPECT_EQ(folder.get("worktodo.txt"), "# note\n");
  }

  LogCapture captured;
};

TEST_F(QueueCrashTest, AKillAtAnyStepLosesAndDoublesNothing) {
  int sync = 0;
  for (bool killed = true; killed && !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    fill(folder);
    killed = killedAtSync(sync, folder / "");
    killedAtSync(4 + sync % 11, folder / "");  // and another during the recovery
    runQueueOnce(folder.settings());
    expectAllDoneOnce(folder);
    EXPECT_EQ(folder.files(), "results.txt worktodo.txt");
  }
  EXPECT_GT(sync, 50);
}

TEST_F(QueueCrashTest, AFullDiskAtAnyStepLosesAndDoublesNothing) {
  int sync = 0;
  for (bool reached = true; reached && !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    fill(folder);
    std::atomic<int> syncs = 0;
    beforeEachSync([&] {
      const int index = syncs++;
      return index < sync || index > sync + sync % 2;
    });
    try {
      runQueueOnce(folder.settings());
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Status::disk) << error.what();
    }
    beforeEachSync({});
    reached = syncs > sync;
    runQueueOnce(folder.settings());
    EXPECT_EQ(folder.get("worktodo.txt"), "# note\n");
    std::string summary = folder.reported();  // a result that is held up may be overtaken
    for (const std::string_view part : {"89 LL", "9689 LL", "9689 LL", "127 PM1", "127 LL", "1009 TF", "1009 TF"}) {
      const std::size_t at = (' ' + summary).find(' ' + std::string(part));
      ASSERT_NE(at, std::string::npos) << part;
      summary.erase(at, part.size());
    }
    EXPECT_EQ(summary, ", , , , , , ");
  }
  EXPECT_GT(sync, 50);
}

TEST_F(QueueCrashTest, AnotherInstanceMayEmptyThePoolBeforeTheKilledOneReturns) {
  int sync = 0;
  for (bool killed = true; killed && !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    folder.put("pool/worktodo.txt", "127\n");
    folder.put("pool/worktodo.add", "127\n");
    folder.put("0/config.txt", "");
    folder.put("1/config.txt", "");
    killed = killedAtSync(sync, folder / "0", "pool");
    runQueueOnce(poolSettings(folder / "1"));
    runQueueOnce(poolSettings(folder / "0"));
    EXPECT_EQ(folder.reported("pool/results.txt"), "127 LL, 127 LL");
    EXPECT_EQ(folder.get("pool/worktodo.txt"), "");
    EXPECT_EQ((folder.files() + ' ').find(".lck "), std::string::npos) << folder.files();
  }
  EXPECT_GT(sync, 50);
}

TEST_F(QueueCrashTest, AJobFromTheCommandLineReportsEachOfItsPartsOnce) {
  for (int sync = 0; !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    const bool killed = killedAtSync(sync, folder / "", "command");
    runQueueOnce(commandSettings(folder / ""));
    EXPECT_EQ(folder.reported(), "127 PM1, 127 LL");
    EXPECT_EQ(folder.files(), "results.txt");
    if (!killed) break;
  }
}

TEST_F(QueueCrashTest, EditsBetweenTheKillAndTheRestartAreKept) {
  for (int sync = 0; sync < 40 && !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    folder.put("worktodo.txt", "127\n");
    folder.put("worktodo.add", "521\n");
    killedAtSync(sync, folder / "");
    appendFile(folder / "worktodo.txt", "# new\n");
    runQueueOnce(folder.settings());
    EXPECT_EQ(folder.reported(), "127 LL, 521 LL");
    EXPECT_EQ(folder.get("worktodo.txt"), "# new\n");
  }
}

}  // namespace
}  // namespace nightjar
