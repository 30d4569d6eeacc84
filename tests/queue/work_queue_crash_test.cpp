// Every change that the queue makes to the disk is followed by fsync. This file wraps that call, to kill the process or
// to report a full disk at each one in turn.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/error.h"
#include "queue/queue_folder.h"
#include "support/child.h"

namespace {

std::atomic<int> syncsBeforeFault = -1;
std::atomic<int> failingSyncs = 0;  // with none, the fault is a kill

}  // namespace

extern "C" int fsync(int fd) {
  if (syncsBeforeFault < 0 || (syncsBeforeFault > 0 && syncsBeforeFault-- > 0))
    return static_cast<int>(syscall(SYS_fsync, fd));
  if (failingSyncs == 0) return std::raise(SIGKILL);
  if (--failingSyncs == 0) syncsBeforeFault = -1;
  errno = ENOSPC;
  return -1;
}

namespace nightjar {
namespace {

class QueueCrashTest : public testing::Test {
 protected:
  // Whether the run was killed before its end.
  static bool killedAtSync(int sync, const std::function<void()>& run) {
    Child child([&] {
      syncsBeforeFault = sync;
      run();
      return 0;
    });
    const int status = child.wait();
    EXPECT_TRUE(status == 0 || status == Child::killedBy(SIGKILL)) << status;
    return status == Child::killedBy(SIGKILL);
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
    const auto run = [&] { runQueueOnce(folder.settings()); };
    killed = killedAtSync(sync, run);
    killedAtSync(4 + sync % 11, run);  // and another during the recovery
    run();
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
    syncsBeforeFault = sync;
    failingSyncs = 1 + sync % 2;
    try {
      runQueueOnce(folder.settings());
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Status::disk) << error.what();
    }
    reached = syncsBeforeFault.exchange(-1) <= 0;
    failingSyncs = 0;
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
    const auto instance = [&](const char* name) {
      folder.put(fs::path(name) / "config.txt", "");
      runQueueOnce({.folder = folder / name, .pool = "../pool", .computer = name});
    };
    killed = killedAtSync(sync, [&] { instance("0"); });
    instance("1");
    instance("0");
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
    const QueueSettings settings{.folder = folder / "", .only = Task{.exponent = 127, .testsSaved = 1}};
    const auto runToJustBeforeTheExit = [&] {
      WorkQueue queue(settings);
      while (const std::optional<Task> task = queue.take()) queue.finish(*task, instantOutcome(*task));
    };
    const bool killed = killedAtSync(sync, runToJustBeforeTheExit);
    runQueueOnce(settings);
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
    killedAtSync(sync, [&] { runQueueOnce(folder.settings()); });
    appendFile(folder / "worktodo.txt", "# new\n");
    runQueueOnce(folder.settings());
    EXPECT_EQ(folder.reported(), "127 LL, 521 LL");
    EXPECT_EQ(folder.get("worktodo.txt"), "# new\n");
  }
}

}  // namespace
}  // namespace nightjar
