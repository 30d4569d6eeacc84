#include "store/point_store.h"

#include <atomic>

#include "base/scratch_folder.h"
#include "support/expect_error.h"
#include "support/log_capture.h"

namespace nightjar {
namespace {

class PointStoreTest : public testing::Test {
 protected:
  PointStore open(u32 exponent, std::optional<u32> power = std::nullopt, std::chrono::milliseconds patience = {}) {
    const auto free = [this](const fs::path&) { return fullFor-- > 0 ? 0 : freeBytes.load(); };
    return {{testLog(), stop, patience}, {exponent, power, folder.path(), folder.path(), free}};
  }

  // Passes the points of a test up to that iteration.
  void pass(PointStore& points, u64 from, u64 to) {
    const ProofPoints writer = points.writer(disk);
    for (const u64 point : writer.iterations) {
      if (point > from && point <= to) writer.keep(point, 5);
    }
    disk.drain();
  }

  LogCapture logged;
  ScratchFolder folder;
  Stop stop;
  ChoreThread disk;
  std::atomic<u64> freeBytes = u64{1} << 40;
  std::atomic<int> fullFor = 0;  // questions
};

TEST_F(PointStoreTest, ThePowerFitsTheFreeSpaceButNeverFallsToNoProof) {
  const auto powerWith = [&](u64 bytes) {
    freeBytes = bytes;
    PointStore points = open(136279841);
    points.plan(0);
    return points.power();
  };
  EXPECT_EQ(powerWith(20'000'000'000), 10);
  EXPECT_EQ(powerWith(6'000'000'000), 8);
  EXPECT_TRUE(logged.has("proof power lowered to 8: a proof of power 10 needs"));
  expectError(Status::disk, "MB are free; free ", [&] { powerWith(500'000'000); });
}

TEST_F(PointStoreTest, ADiskThatIsFullForAMomentCostsNothing) {
  PointStore points = open(9973, 3, std::chrono::seconds(60));
  fullFor = 3;
  points.plan(0);
  fullFor = 3;
  pass(points, 0, 9973);
  EXPECT_EQ(points.power(), 3);
  EXPECT_EQ(points.files().size(), 7);
}

TEST_F(PointStoreTest, ALevelIsDeletedOnlyWhereThatFreesEnough) {
  PointStore points = open(1000003, 8);
  points.plan(0);
  pass(points, 0, 100'000);
  freeBytes = 0;
  expectError(Status::disk, "MB are free", [&] { pass(points, 100'000, 105'000); });
  EXPECT_EQ(points.power(), 8);
  EXPECT_TRUE(points.missing(8, 100'000).empty());

  freeBytes = u64{1} << 40;
  pass(points, 100'000, 900'000);
  freeBytes = 0;
  const ProofPoints writer = points.writer(disk);
  writer.keep(levelPoints(1000003, 8).back(), 5);
  disk.drain();
  EXPECT_EQ(points.power(), 7);
  EXPECT_EQ(points.files().size(), 127 - points.missing(7, 1000003).size());
  EXPECT_TRUE(points.missing(7, 900'000).empty());
}

TEST_F(PointStoreTest, PointsThatAreAwayForAWhileAreStillAddedTo) {
  PointStore points = open(136279841);
  points.plan(100'000'000);
  EXPECT_EQ(points.power(), 10);
  points.plan(136279841);
  EXPECT_EQ(points.power(), 0);
}

}  // namespace
}  // namespace nightjar
