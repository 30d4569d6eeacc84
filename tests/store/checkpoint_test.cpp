#include <gtest/gtest.h>

#include <random>

#include "algo/prp.h"
#include "base/hash.h"
#include "base/scratch_folder.h"
#include "engine/gmp_engine.h"
#include "math/bytes.h"
#include "math/mersenne.h"
#include "store/checkpoint_store.h"
#include "support/checkpoint_bytes.h"
#include "support/log_capture.h"
#include "support/reference.h"

namespace nightjar {
namespace {

Snapshot prpStateAt(u32 exponent, u64 position, u32 block) {
  GmpEngine engine(exponent, Prp::needs(0));
  Prp job(engine, block, {}, nullptr);
  job.advance(position);
  Snapshot state = job.check({}).state;
  state.verified = true;
  return state;
}

auto fieldsOf(const Snapshot& s) {
  return std::tuple(s.position, s.res64, s.counters, s.values, s.verified, s.finished, s.errors, s.words, s.seconds);
}

// Cut exactly after the body, a file cannot be told from PRPLL's; it is then ignored rather than refused.
bool isAccepted(std::string_view bytes, u32 exponent, OwlHeader header) {
  try {
    return decodeCheckpoint(bytes, exponent, header).has_value();
  } catch (const Error&) {
    return false;
  }
}

class CheckpointStoreTest : public testing::Test {
 protected:
  std::shared_ptr<CheckpointStore> open(u32 generations = 0) const {
    return std::make_shared<CheckpointStore>(testLog(), CheckpointNames{folder.path(), 521, "prp", OwlHeader::prp},
                                             generations);
  }
  fs::path file(u64 position, std::string_view suffix = "") const {
    return folder / fmt::format("521-{:09}.prp{}", position, suffix);
  }
  void saveAll(std::initializer_list<u64> positions, bool verified = true) const {
    for (const u64 position : positions) {
      Snapshot state = prpStateAt(521, position, 10);
      state.verified = verified;
      open()->save(state);
    }
  }
  // M521 is prime, so a test that goes on from a sound state ends with 9.
  void expectToResumeAt(u64 position) const {
    const SharedSnapshot from = open()->newest();
    EXPECT_EQ(from->position, position);
    GmpEngine engine(521, Prp::needs(0));
    Prp job(engine, 0, {}, from.get());
    job.advance(521);
    const Check last = job.check({});
    EXPECT_EQ(last.verdict, Verdict::verified);
    EXPECT_EQ(last.state.value("residue"), 9);
  }

  LogCapture log;
  ScratchFolder folder;
};

}  // namespace

TEST(CheckpointFile, BeginsAsPrpllWouldWriteIt) {
  Snapshot state = prpStateAt(1009, 600, 200);
  state.errors = 2;
  state.seconds = 12.5;
  const auto x = [](u32 k) { return prpTerm(1009, k); };
  const std::string words = toBytes(x(0) * x(200) * x(400) % mersenne(1009), 128);
  const std::string expected =
      fmt::format("OWL PRP 13 N=1*2^1009-1 k=600 block=200 res64={:016x} err=2 time=12.500000\n", res64(x(600))) +
      toBytes(crc32(words), 4) + words;
  EXPECT_TRUE(checkpointBytes(state, 1009, OwlHeader::prp).starts_with(expected));
  EXPECT_TRUE(checkpointBytes(state, 1009, OwlHeader::ll).starts_with("OWL LL 13 N=1*2^1009-1 k=600 time=12.500000\n"));
  EXPECT_EQ(decodeCheckpoint(expected, 1009, OwlHeader::prp).has_value(), false);
}

TEST(CheckpointFile, RandomSnapshotsComeBackWhole) {
  std::mt19937_64 random(1);
  gmp_randclass bits(gmp_randinit_default);
  for (int round = 0; round < 300; ++round) {
    const auto exponent = static_cast<u32>(3 + random() % 300);
    const auto header = static_cast<OwlHeader>(round % 3);
    Snapshot state{random(), random(), {{"block", random()}}, {}, round % 2 == 0, round % 5 == 0,
                   7,        512,      0.125 * round};
    for (const char* name : {"residue", "product", "other"})
      state.values[name] = bits.get_z_bits(static_cast<u32>(random() % exponent));
    for (u64 i = random() % 4; i > 0; --i) state.counters[std::to_string(random())] = random();
    const std::string bytes = checkpointBytes(state, exponent, header);
    EXPECT_EQ(fieldsOf(decodeCheckpoint(bytes, exponent, header).value_or(Snapshot{})), fieldsOf(state));
    EXPECT_FALSE(isAccepted(bytes, exponent + 1, header));
  }
}

TEST(CheckpointFile, EveryChangedBitAndEveryCutIsRefused) {
  for (const OwlHeader header : {OwlHeader::none, OwlHeader::prp, OwlHeader::ll}) {
    const std::string bytes = checkpointBytes(prpStateAt(127, 50, 10), 127, header);
    ASSERT_TRUE(isAccepted(bytes, 127, header));
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      EXPECT_FALSE(isAccepted(bytes.substr(0, at), 127, header)) << at;
      for (int bit = 0; bit < 8; ++bit) {
        std::string changed = bytes;
        changed[at] = static_cast<char>(changed[at] ^ (1 << bit));
        EXPECT_FALSE(isAccepted(changed, 127, header)) << at;
      }
    }
  }
}

TEST_F(CheckpointStoreTest, FallsBackThroughDamagedGenerationsAndKeepsThemAside) {
  saveAll({100, 200, 300});
  fs::resize_file(file(300), 0);
  fs::resize_file(file(200), fs::file_size(file(200)) / 2);
  expectToResumeAt(100);
  EXPECT_TRUE(pathExists(file(300, ".bad")) && pathExists(file(200, ".bad")));
}

TEST_F(CheckpointStoreTest, AHugeOrMisnamedFileIsSetAside) {
  saveAll({100, 200});
  fs::copy_file(file(100), file(300));
  fs::resize_file(file(200), u64{16} << 30);
  EXPECT_EQ(open()->newest()->position, 100);
  EXPECT_TRUE(pathExists(file(300, ".bad")) && pathExists(file(200, ".bad")));
}

TEST_F(CheckpointStoreTest, KeepsTheRecentOnesAndAlwaysTwoThatAreVerified) {
  replaceFile(file(5, ".tmp"), "torn");
  saveAll({10, 20, 30});
  saveAll({40, 50, 60, 70, 80}, false);
  EXPECT_EQ(listFolder(folder.path()), (std::vector{file(20), file(30), file(50), file(60), file(70), file(80)}));
  open(1)->save(prpStateAt(521, 90, 10));
  EXPECT_EQ(listFolder(folder.path()), std::vector{file(90)});
}

TEST_F(CheckpointStoreTest, LeavesOtherFilesAlone) {
  const std::string peer = "OWL PRP 12 521 50 10 0123456789abcdef 0 1\n" + std::string(residueWordBytes(521), 'x');
  replaceFile(file(50), peer);
  replaceFile(folder / "521-unverified.prp", "theirs");
  replaceFile(folder / "notes", "mine");
  EXPECT_EQ(open()->newest(), nullptr);
  saveAll({100, 110, 120, 130, 140});
  EXPECT_EQ(open()->files(), (std::vector{file(140), file(130), file(120), file(110)}));
  EXPECT_EQ(readFile(file(50), 1000), peer);
  EXPECT_EQ(listFolder(folder.path()).size(), 7);
}

TEST_F(CheckpointStoreTest, AFileOfALaterVersionIsNeitherUsedNorMoved) {
  std::string bytes = checkpointBytes(prpStateAt(521, 100, 10), 521, OwlHeader::prp);
  bytes[bytes.find("NIGHTJAR") + 8] = 2;
  bytes.resize(bytes.size() - 4);
  replaceFile(file(100), {bytes, toBytes(crc32(bytes), 4)});
  EXPECT_THROW(open()->newest(), Error);
  EXPECT_TRUE(pathExists(file(100)));
}

TEST_F(CheckpointStoreTest, ResumesVersion1) {
  fs::copy_file(TEST_DATA "/checkpoints/521-000000255.prp", file(255));
  expectToResumeAt(255);
}

}  // namespace nightjar
