#include "run/runner.h"

#include <gtest/gtest.h>

#include "algo/checked_power.h"
#include "base/scratch_folder.h"
#include "run/check_schedule.h"
#include "run/recovery.h"
#include "support/faulty_engine.h"
#include "support/log_capture.h"
#include "support/reference.h"

namespace nightjar {
namespace {

// Counts to 1000, with a sum that only its audit checks.
class AuditedSum : public Job {
 public:
  AuditedSum(const Snapshot* from, u64& wrongAt)
      : state_(from != nullptr ? *from : Snapshot{.counters = {{"sum", 0}}}), wrongAt_(wrongAt) {}

  Progress progress() const override { return {state_.position, 1000}; }
  void advance(u64 steps) override {
    for (u64 i = 0; i < steps; ++i) {
      state_.counters["sum"] += ++state_.position;
      if (state_.position == wrongAt_) state_.counters["sum"] += std::exchange(wrongAt_, 0);
    }
  }
  Check check(const Hurry& /*hurry*/) override {
    return {Verdict::unverified, {.position = state_.position, .counters = state_.counters}, [](const Snapshot& state) {
              return 2 * state.counter("sum") == state.position * (state.position + 1);
            }};
  }

 private:
  Snapshot state_;
  u64& wrongAt_;
};

class RunnerTest : public testing::Test {
 protected:
  static constexpr u32 exponent = 523;
  static constexpr u64 steps = 1600;  // checked every 100

  static mpz_class expected(u64 count = steps) { return prpTerm(exponent, count); }

  std::unique_ptr<Engine> makeEngine(const Caution& caution) {
    cautions.push_back(caution);
    auto engine = std::make_unique<FaultyEngine>(std::make_unique<GmpEngine>(exponent, CheckedPower::needs(0)), faults);
    engine->length = std::max(1024U, caution.longerThan + 1024);
    if (tamper) tamper(*engine, caution);
    return engine;
  }

  SharedSnapshot run(RunnerOptions options = {}) {
    options.diskPatience = {};
    return Runner(testLog(), stop.emplace(), background, std::move(options)).run(phase).state;
  }

  Status failure(RunnerOptions options = {}) {
    try {
      run(std::move(options));
    } catch (const Error& error) {
      return error.status();
    }
    return Status::ok;
  }

  void stopAtProduct(u64 product) {
    faults.onProducts = [this, product](u64 products) {
      if (products == product) stop->request();
    };
  }

  LogCapture log;
  ScratchFolder folder;
  Faults faults;
  std::optional<Stop> stop;  // of the present run
  Background background;
  std::vector<Caution> cautions;
  std::function<void(FaultyEngine&, const Caution&)> tamper;
  std::shared_ptr<CheckpointStore> store =
      std::make_shared<CheckpointStore>(testLog(), CheckpointNames{folder / "523", exponent, "prp", OwlHeader::prp}, 0);
  Phase phase{
      .exponent = exponent,
      .store = store,
      .engine = [this](const Caution& caution) { return makeEngine(caution); },
      .job =
          [](Engine* engine, const Snapshot* from) {
            return std::make_unique<CheckedPower>(*engine, Power{.steps = steps, .block = 10}, from);
          },
      .firstCheck = 100,
      .iterations = true,
  };
};

}  // namespace

TEST_F(RunnerTest, AFinishedStageIsSavedAndNeedsNoEngineAgain) {
  EXPECT_EQ(run()->value("residue"), expected());
  const SharedSnapshot again = run();
  EXPECT_EQ(again->value("residue"), expected());
  EXPECT_EQ(again->words, 1024);
  EXPECT_EQ(cautions.size(), 1);
  EXPECT_TRUE(log.has(" 523 FFT: 1K "));
}

TEST_F(RunnerTest, OnlyALongPhaseAsksToBeAdmittedWithTheTimeItHasLeft) {
  double asked = 0;
  const auto refuse = [&](double seconds) {
    asked = seconds;
    throw Error(Status::noDevice, "too long");
  };
  faults.onProducts = [](u64) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  EXPECT_EQ(failure({.admit = refuse}), Status::noDevice);
  EXPECT_GT(asked, 0.1 * (steps - 100));

  faults.onProducts = [](u64) {};
  EXPECT_EQ(failure({.admit = refuse}), Status::ok);
}

TEST_F(RunnerTest, ItersCountsFromTheCheckpointAndLogsTheCheckedResidue) {
  EXPECT_THROW(run({.iters = 1}), Stopped);
  EXPECT_THROW(run({.iters = 137}), Stopped);
  for (const u64 k : {1U, 137U, 138U}) {
    EXPECT_TRUE(log.has(fmt::format("523 OK {} {:.2f}% {:016x} ", k, static_cast<double>(k) / 16, res64(expected(k)))));
  }
  EXPECT_EQ(store->newest()->position, 138);
  EXPECT_EQ(run()->value("residue"), expected());
}

TEST_F(RunnerTest, LogGivesUncheckedLinesBetweenTheChecks) {
  run({.logEvery = 160});
  EXPECT_TRUE(log.has(fmt::format("523    160 10.00% {:016x} ", res64(expected(160)))));
}

TEST_F(RunnerTest, AnErrorLateInTheRunCostsOneIntervalAndIsCounted) {
  run();
  const u64 clean = std::exchange(faults.products, 0);
  removePath(folder / "523");
  faults.flipAtProduct = clean * 9 / 10;
  const SharedSnapshot last = run();
  EXPECT_EQ(last->value("residue"), expected());
  EXPECT_EQ(last->errors, 1);
  EXPECT_LE(faults.products, clean + clean / 15);
  EXPECT_EQ(cautions.size(), 2) << "one error is no reason for another engine";
}

TEST_F(RunnerTest, AStopSavesWhereItIsAndTheErrorCountSurvives) {
  faults.flipAtProduct = 150;
  stopAtProduct(777);
  EXPECT_THROW(run(), Stopped);
  EXPECT_LT(faults.products, 900);
  EXPECT_GT(store->newest()->position, 500);
  const SharedSnapshot last = run();
  EXPECT_EQ(last->value("residue"), expected());
  EXPECT_EQ(last->errors, 1);
}

TEST_F(RunnerTest, HighRoundoffMovesToALongerTransformAtOnce) {
  tamper = [](FaultyEngine& engine, const Caution&) { engine.reported.roundoff = engine.words() < 3000 ? 0.47 : 0.2; };
  const SharedSnapshot last = run();
  EXPECT_EQ(last->value("residue"), expected());
  EXPECT_EQ(last->words, 3072);
  EXPECT_EQ(last->errors, 2);
}

TEST_F(RunnerTest, AReadThatAnUnsoundEngineRefusesIsAnErrorLikeAnyOther) {
  FaultyEngine* newest = nullptr;
  tamper = [&](FaultyEngine& engine, const Caution&) { newest = &engine; };
  faults.onProducts = [&](u64 products) {
    if (products == 111) newest->reported.stalled = true;  // inside the first check
  };
  const SharedSnapshot last = run();
  EXPECT_EQ(faults.refusedReads, 1);
  EXPECT_EQ(last->value("residue"), expected());
  EXPECT_EQ(last->errors, 1);
  EXPECT_TRUE(log.has("a kernel stalled; going back to 0, with the conforming kernels")) << log.text();
}

TEST_F(RunnerTest, AnErrorThatRepeatsMovesUpASizeFromTheLastGoodState) {
  EXPECT_THROW(run({.iters = 800}), Stopped);
  tamper = [this](FaultyEngine& engine, const Caution&) {
    faults.deadFromProduct = engine.words() == 1024 ? 0 : Faults::never;
  };
  const SharedSnapshot last = run();
  EXPECT_EQ(last->value("residue"), expected());
  EXPECT_EQ(last->words, 2048);
  EXPECT_TRUE(log.has("going back to 800, on a longer transform"));
}

TEST_F(RunnerTest, WithNoLongerTransformTheOldOneIsKept) {
  tamper = [this](FaultyEngine&, const Caution& caution) {
    if (caution.longerThan != 0) throw Error(Status::memory, "too large");
    faults.deadFromProduct = cautions.size() == 1 ? 0 : Faults::never;
  };
  EXPECT_EQ(run()->value("residue"), expected());
}

TEST_F(RunnerTest, AStallMovesToTheConformingKernels) {
  tamper = [](FaultyEngine& engine, const Caution& caution) { engine.reported.stalled = !caution.conforming; };
  const SharedSnapshot last = run();
  EXPECT_EQ(last->value("residue"), expected());
  EXPECT_EQ(last->words, 1024);
}

TEST_F(RunnerTest, ADeadCardEndsTheRunAndCostsNoCheckpoint) {
  EXPECT_THROW(run({.iters = 800}), Stopped);
  const std::vector<fs::path> before = listFolder(folder / "523");
  faults.deadFromProduct = 0;
  EXPECT_EQ(failure(), Status::hardware);
  EXPECT_EQ(listFolder(folder / "523"), before);
  EXPECT_TRUE(cautions.back().conforming);
  EXPECT_LE(cautions.size(), Recovery::mostFailuresInARow);

  faults.deadFromProduct = Faults::never;
  EXPECT_EQ(run()->value("residue"), expected());
  EXPECT_TRUE(log.has("resumes at 800"));
}

TEST_F(RunnerTest, ACheckpointThatIsWholeButWrongGivesWayToAnOlderOne) {
  for (const bool verified : {false, true}) {
    removePath(folder / "523");
    EXPECT_THROW(run({.iters = 750}), Stopped);
    Snapshot wrong = *store->newest();
    wrong.values["residue"] += 1;
    wrong.verified = verified;
    store->save(wrong);
    const SharedSnapshot last = run();
    EXPECT_EQ(last->value("residue"), expected());
    EXPECT_TRUE(log.has("going back to 700"));
    EXPECT_EQ(last->words == 1024, !verified) << "an unverified state is suspected before the transform is";
  }
}

TEST_F(RunnerTest, ADiskThatFailsStopsNoWorkButIsNamedAtAStop) {
  EXPECT_THROW(run({.iters = 300}), Stopped);
  for (u64 k = 400; k <= steps; k += 100) createFolder(folder / fmt::format("523/523-{:09}.prp.tmp", k));
  EXPECT_EQ(failure({.iters = 600}), Status::disk);
  EXPECT_TRUE(log.has("523 has no new checkpoint: cannot write"));
  EXPECT_EQ(store->newest()->position, 300);
  EXPECT_EQ(run()->value("residue"), expected());
}

TEST_F(RunnerTest, AFolderThatCannotBeWrittenIsFoundBeforeAnyWork) {
  phase.store =
      std::make_shared<CheckpointStore>(testLog(), CheckpointNames{"/proc/523", exponent, "prp", OwlHeader::prp}, 0);
  EXPECT_EQ(failure(), Status::disk);
  EXPECT_EQ(faults.products, 0);
}

TEST_F(RunnerTest, NamesTheTransformOnlyWhenItChanges) {
  phase.store = nullptr;
  Runner runner(testLog(), stop.emplace(), background);
  runner.run(phase);
  runner.run(phase);
  phase.caution.longerThan = 1024;
  runner.run(phase);
  EXPECT_EQ(log.text().find("FFT: 1K"), log.text().rfind("FFT: 1K"));
  EXPECT_TRUE(log.has("FFT: 1K") && log.has("FFT: 2K"));
}

TEST_F(RunnerTest, AnImportedStateIsStillThereToGoBackTo) {
  EXPECT_THROW(run({.iters = 700}), Stopped);
  Snapshot wrong = *store->newest();
  phase.imported = store->load(700);
  removePath(folder / "523");
  wrong.values["residue"] += 1;
  wrong.verified = false;
  store->save(wrong);
  EXPECT_EQ(run()->value("residue"), expected());
  EXPECT_TRUE(log.has("going back to 600"));
}

TEST_F(RunnerTest, ACancelledStageHasNoState) {
  phase.cancelled = [this] { return faults.products > 300; };
  EXPECT_EQ(run(), nullptr);
  EXPECT_LT(faults.products, 500);
}

TEST_F(RunnerTest, AnAuditCatchesAnErrorWhereverItFalls) {
  for (const u64 at : {1U, 450U, 1000U}) {
    u64 wrongAt = at;
    phase = {.exponent = exponent,
             .store = std::make_shared<CheckpointStore>(
                 testLog(), CheckpointNames{folder / std::to_string(at), exponent, "sum"}, 0),
             .job = [&](Engine*, const Snapshot* from) { return std::make_unique<AuditedSum>(from, wrongAt); },
             .firstCheck = 100,
             .iterations = true};
    if (at > 500) {
      EXPECT_THROW(run({.iters = 500}), Stopped);
      EXPECT_TRUE(phase.store->newest()->verified);
    }
    const SharedSnapshot last = run();
    EXPECT_EQ(last->counter("sum"), 500500);
    EXPECT_EQ(last->errors, 1);
    EXPECT_TRUE(phase.store->newest()->finished);
  }
}

TEST(CheckSchedule, OnlyTheFirstCheckGoesByItsOwnSeconds) {
  CheckSchedule schedule(0, 5);
  EXPECT_FALSE(schedule.overdue(4));
  EXPECT_TRUE(schedule.overdue(6));
  schedule.passed(1000, 1, 0.01);
  EXPECT_FALSE(schedule.overdue(60));
  EXPECT_TRUE(schedule.overdue(200));
}

TEST(CheckSchedule, StartsEarlyAndSettlesBelowAThirdOfAPercent) {
  constexpr u64 total = 136'279'841;
  constexpr double secondsPerStep = 120e-6;
  constexpr double checkSeconds = 0.18;
  CheckSchedule schedule(1000);
  std::vector<u64> checks{0};
  while (checks.back() < total) {
    checks.push_back(schedule.next(checks.back(), total));
    schedule.passed(total, secondsPerStep, checkSeconds);
  }
  EXPECT_EQ(checks[1], 1000);
  EXPECT_EQ(checks[2], 10'000);
  EXPECT_EQ(checks.back(), total);
  EXPECT_LT(static_cast<double>(checks.size()) * checkSeconds, total * secondsPerStep / 300);
  EXPECT_LT(static_cast<double>(checks[20] - checks[19]) * secondsPerStep, 180);
}

}  // namespace nightjar
