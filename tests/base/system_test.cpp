// The promises of base/system, which both systems must keep.
#include "base/system/system.h"

#include <gtest/gtest.h>

#include <future>

#include "base/scratch_folder.h"
#include "base/stopwatch.h"
#include "support/child.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

using namespace std::chrono_literals;

const std::string manyScripts = "Größe Работа 作業 🦉";

const Role echo("echo", [](const Arguments& arguments) {
  replaceFile(arguments[0], arguments[1] + '|' + environmentVariable("NIGHTJAR_WORD").value_or(""));
  return 0;
});

const Role sleeper("sleeper", [](const Arguments& arguments) {
  static Stop stop;
  catchStopSignals(stop);
  if (!stop.sleep(1ms)) return 1;
  raiseStop(std::stoi(arguments[0]));
  return stop.sleep(1min) ? 2 : 0;
});

const Role locker("locker", [](const Arguments& arguments) {
  File file(arguments[0], File::Mode::update);
  if (file.tryLock()) file.writeAt(0, "locked");
  std::this_thread::sleep_for(1h);
  return 0;
});

TEST(System, NamesArgumentsAndVariablesAreUtf8) {
  const ScratchFolder folder;
  createFolder(folder / manyScripts);
  const std::string word = manyScripts + " \"quoted\\\" \\";
  const Launch launch{.folder = folder / manyScripts, .environment = {{"NIGHTJAR_WORD", manyScripts}}};
  ASSERT_EQ(echo.start({manyScripts, word}, launch).wait(), 0);
  const fs::path file = listFolder(folder / u8"Größe Работа 作業 🦉").at(0);
  EXPECT_EQ(readFile(file, 100), word + '|' + manyScripts);
  EXPECT_EQ(fmt::format("{}", file.filename()), manyScripts);
  EXPECT_EQ(storedText(file.lexically_relative(folder.path())), manyScripts + '/' + manyScripts);
}

TEST(System, RenameIfAbsentNeverReplaces) {
  const ScratchFolder folder;
  replaceFile(folder / "a", "a");
  replaceFile(folder / "b", "b");
  EXPECT_FALSE(renameIfAbsent(folder / "a", folder / "b"));
  EXPECT_TRUE(renameIfAbsent(folder / "b", folder / "c"));
  EXPECT_EQ(readFile(folder / "c", 1), "b");
}

TEST(System, AnAppendLandsAfterThoseOfOthersAndAnUpdateInPlace) {
  const ScratchFolder folder;
  File first(folder / "a", File::Mode::append);
  first.write("one ");
  appendFile(folder / "a", "two ");
  first.write("three");
  File(folder / "a", File::Mode::update).writeAt(4, "TWO");
  EXPECT_EQ(readFile(folder / "a", 100), "one TWO three");
  EXPECT_TRUE(first.isNamed(folder / "a"));
  renameFile(folder / "a", folder / "b");
  EXPECT_TRUE(first.isNamed(folder / "b"));
  replaceFile(folder / "a", "");
  EXPECT_FALSE(first.isNamed(folder / "a"));
}

TEST(System, AStampTellsTheSizeAndTheMomentOfAnOpenFile) {
  const ScratchFolder folder;
  EXPECT_FALSE(stampOf(folder / "a"));
  File file(folder / "a", File::Mode::append);
  const auto before = fs::file_time_type::clock::now();
  file.write("12345");
  const FileStamp stamp = stampOf(folder / "a").value();
  EXPECT_EQ(stamp.size, 5U);
  EXPECT_GT(stamp.time, before - 50ms);
  EXPECT_LT(stamp.time, fs::file_time_type::clock::now() + 50ms);
}

TEST(System, ANetworkPathIsRefusedOnWindowsRatherThanMangled) {
  requireSupportedPath("work/../pool");
  if (onWindows) expectError(Status::usage, "no drive letter", [] { requireSupportedPath("//server/share"); });
}

TEST(System, ALockHindersOnlyLockersAndEndsWithItsProcess) {
  const ScratchFolder folder;
  Child child = locker.start({(folder / "a").string()});
  ASSERT_TRUE(child.waitUntil([&] { return readFileIfPresent(folder / "a", 100) == "locked"; }));
  appendFile(folder / "a", "!");
  File file(folder / "a", File::Mode::update);
  EXPECT_FALSE(file.tryLock());
  EXPECT_FALSE(file.tryLease());
  child.kill();
  EXPECT_EQ(child.wait(), Child::killed);
  EXPECT_TRUE(file.tryLease());
  EXPECT_TRUE(file.tryLock());
  EXPECT_EQ(file.size(), 7U);
}

TEST(System, AFileThatAnotherProgramHoldsIsWaitedFor) {
  const ScratchFolder folder;
  const fs::path file = folder / "job" / "a";
  createFolder(folder / "job");
  replaceFile(file, "old");
  const auto despiteHolder = [&](const std::function<void()>& action) {
    std::future<void> done;
    whileHeldOpen(file, [&] {
      done = std::async(std::launch::async, action);
      done.wait_for(100ms);
    });
    done.get();
  };
  despiteHolder([&] { replaceFile(file, "new"); });
  despiteHolder([&] { appendFile(file, "er"); });
  despiteHolder([&] { EXPECT_EQ(readFile(file, 100), "newer"); });
  despiteHolder([&] { removePath(folder / "job"); });
  EXPECT_TRUE(listFolder(folder.path()).empty());
}

TEST(System, EachStopSignalRequestsTheStopAndEndsSleep) {
  for (const int signal : stopSignals()) EXPECT_EQ(sleeper.start({std::to_string(signal)}).wait(), 0) << signal;
}

TEST(System, ABriefSleepLastsAtLeastItsTime) {
  const Stopwatch watch;
  sleepBriefly(3ms);
  EXPECT_GT(watch.seconds(), 0.002);
}

}  // namespace
}  // namespace nightjar
