// Every change that the queue makes to the disk is followed by a sync. These tests kill the process, or report a full
// disk, at each one in turn.
#include <atomic>
#include <random>

#include "base/error.h"
#include "queue/queue_folder.h"
#include "support/child.h"

namespace nightjar {
namespace {

QueueSettings poolSettings(const fs::path& folder) {
  return {.files = {folder, "../pool"}, .computer = folder.filename().string()};
}

QueueSettings commandSettings(const fs::path& folder) {
  return {.files = {folder}, .only = Task{.exponent = 127, .testsSaved = 1}};
}

// The arguments are the sync to die at, the kind of run, and the folder.
const Role doomedQueue("queue", [](const Arguments& arguments) {
  MemoryLog log;
  beforeEachSync([left = std::stoi(arguments[0])]() mutable {
    if (left-- == 0) dieNow();
    return true;
  });
  const fs::path folder = arguments[2];
  if (arguments[1] == "command") {  // to just before the exit
    WorkQueue queue(commandSettings(folder), log);
    while (const std::optional<Task> task = queue.take()) queue.finish(*task, instantOutcome(*task));
  } else {
    runQueueOnce(arguments[1] == "pool" ? poolSettings(folder) : QueueSettings{.files = {folder}}, log);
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

  MemoryLog log;
};

TEST_F(QueueCrashTest, AKillAtAnyStepLosesAndDoublesNothing) {
  int sync = 0;
  for (bool killed = true; killed && !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    fill(folder);
    killed = killedAtSync(sync, folder / "");
    killedAtSync(4 + sync % 11, folder / "");  // and another during the recovery
    runQueueOnce(folder.settings(), log);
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
      runQueueOnce(folder.settings(), log);
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Status::disk) << error.what();
    }
    beforeEachSync({});
    reached = syncs > sync;
    runQueueOnce(folder.settings(), log);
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
    runQueueOnce(poolSettings(folder / "1"), log);
    runQueueOnce(poolSettings(folder / "0"), log);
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
    runQueueOnce(commandSettings(folder / ""), log);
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
    runQueueOnce(folder.settings(), log);
    EXPECT_EQ(folder.reported(), "127 LL, 521 LL");
    EXPECT_EQ(folder.get("worktodo.txt"), "# new\n");
  }
}

// The editor moves every byte, so an edit that was cut short no longer finds its place.
TEST_F(QueueCrashTest, ARewriteBetweenTheKillAndTheRestartLosesAndDoublesNothing) {
  int sync = 0;
  for (bool killed = true; killed && !HasFailure(); ++sync) {
    SCOPED_TRACE(sync);
    const QueueFolder folder;
    folder.put("worktodo.txt", "PRP=1,2,127,-1,70,1\n");
    folder.put("worktodo.add", "521\n");
    killed = killedAtSync(sync, folder / "");
    folder.put("worktodo.txt", "# new\n" + folder.get("worktodo.txt"));
    runQueueOnce(folder.settings(), log);
    EXPECT_EQ(folder.reported(), "127 PM1, 127 LL, 521 LL");
    EXPECT_EQ(folder.get("worktodo.txt"), "# new\n");
  }
  EXPECT_GT(sync, 40);
}

// Each line has its own AID, which its result names.
TEST_F(QueueCrashTest, TenThousandLinesAppendedAmongKillsEachGiveOneResult) {
  constexpr int writers = 4;
  constexpr int lines = 10'000;
  const QueueFolder folder;
  std::atomic<int> written = 0;
  std::atomic<int> allowed = 0;
  std::vector<std::jthread> threads;
  threads.reserve(writers);
  for (int writer = 0; writer < writers; ++writer) {
    threads.emplace_back([&, writer](const std::stop_token& stop) {
      const fs::path name = folder / (writer == 0 ? "worktodo.add" : "worktodo.txt");
      while (!stop.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1 + writer));
        if (written >= allowed) continue;
        const int line = written++;
        if (line >= lines) return;
        File(name, File::Mode::append).write(fmt::format("Test={:032X},127\n", line + 1));
      }
    });
  }
  std::mt19937 random(1);
  int kills = 0;
  for (; written < lines; ++kills) {
    allowed = written + 100;  // about as many as a run finishes, so that the file stays short and is often cut
    killedAtSync(static_cast<int>(random() % 3000), folder / "");
  }
  threads.clear();
  EXPECT_GT(sizeOrZero(folder / "results.txt"), 0U);
  EXPECT_GT(kills, 50);
  runQueueOnce(folder.settings(), log);

  const std::string results = folder.get("results.txt");
  std::vector<int> times(lines);
  for (const std::string_view result : splitLines(results)) {
    const std::size_t aid = result.find("\"aid\":\"") + 7;
    ++times.at(std::stoul(std::string(result.substr(aid, 32)), nullptr, 16) - 1);
  }
  EXPECT_EQ(std::ranges::count(times, 1), lines);
  EXPECT_EQ(folder.get("worktodo.txt"), "");
}

}  // namespace
}  // namespace nightjar
