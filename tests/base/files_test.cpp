#include "base/files.h"

#include <gtest/gtest.h>

#include "base/scratch_folder.h"
#include "support/expect_error.h"
#include "support/system/system.h"

namespace nightjar {
namespace {

TEST(Files, ReplaceAppendAndRead) {
  const ScratchFolder folder;
  replaceFile(folder / "a", "old");
  replaceFile(folder / "a", {"one", std::string_view("\0two", 4)});
  appendFile(folder / "a", "!");
  EXPECT_EQ(readFile(folder / "a", 8), std::string("one\0two!", 8));
  EXPECT_EQ(listFolder(folder.path()), std::vector{folder / "a"});
  EXPECT_FALSE(readFileIfPresent(folder / "b", 8));
}

TEST(Files, FailuresNameTheFileAndTheCause) {
  const ScratchFolder folder;
  replaceFile(folder / "a", "123456");
  expectError(Status::disk, "it has 6 bytes, and the limit is 5", [&] { readFile(folder / "a", 5); });
  expectError(Status::disk, onWindows ? "b: " : "b: No such file", [&] { readFile(folder / "b", 5); });
  expectError(Status::disk, "Is a directory", [&] { requireAppendable(folder.path()); });
  expectError(Status::disk, "there is no folder", [&] { requireAppendable(folder / "missing/results.txt"); });
}

TEST(Files, AShortWriteLeavesTheOldBytes) {
  const ScratchFolder folder;
  replaceFile(folder / "a", "old");
  const char* const cause = onWindows ? "cannot write" : "too large";
  limitFileSize(10);
  expectError(Status::disk, cause, [&] { replaceFile(folder / "a", std::string(20, 'x')); });
  expectError(Status::disk, cause, [&] { appendFile(folder / "a", std::string(20, 'x')); });
  limitFileSize(std::nullopt);
  EXPECT_EQ(readFile(folder / "a", 100), "old");
  EXPECT_EQ(listFolder(folder.path()).size(), 1U);
}

}  // namespace
}  // namespace nightjar
