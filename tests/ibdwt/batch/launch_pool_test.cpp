// Jobs that share their launches, on the real kernels.
#include <gtest/gtest.h>

#include <future>
#include <latch>

#include "engine/gmp_engine.h"
#include "engine/known_answer.h"
#include "ibdwt/batch/launch_pools.h"
#include "math/mersenne.h"
#include "support/devices/real_cards.h"
#include "support/devices/tampered_device.h"

namespace nightjar {
namespace {

constexpr const char* smallPlan = "c2x3.1.4r0w-m1-r4.5.2r0w-t1k16";  // 960 words
constexpr Needs needs{.registers = 2, .spectra = 2};
constexpr Reg x{0}, y{1};

// Runs of every length between other calls, with every kind of affine step.
std::vector<mpz_class> work(Engine& engine) {
  std::vector<mpz_class> seen;
  gmp_randclass random(gmp_randinit_default);
  for (const Reg reg : {x, y}) engine.write(reg, random.get_z_bits(engine.exponent()));
  for (u32 run = 1; run < 60; run += 1 + engine.exponent() % 7) {
    engine.transform(Spectrum{0}, x);
    engine.multiply(y, Spectrum{0});
    for (u32 i = 0; i < run; ++i) engine.square(x, 1, {.minusBit = (i * 997) % engine.exponent()});
    engine.square(run % 2 == 0 ? x : y, run / 2, {.times = 3});
    if (run % 3 == 0) seen.push_back(engine.read(x));
  }
  seen.push_back(engine.read(y));
  return seen;
}

void expectSameAsGmp(Engine& engine) {
  GmpEngine exact(engine.exponent(), needs);
  EXPECT_TRUE(work(engine) == work(exact)) << engine.exponent();
  EXPECT_TRUE(engine.health().sound()) << engine.exponent();
}

class Pool : public testing::Test {
 protected:
  LaunchPool::OpenDevice opener() {
    return [this] {
      auto device = std::make_unique<TamperedDevice>();
      device->onLaunch = [this](const std::string& kernel, u32& groups, std::span<const Argument> /*arguments*/) {
        if (kernel != "squareSums") return;
        if (broken_) throw Error(Status::hardware, "the driver failed");
        mostTogether_ = std::max<u32>(mostTogether_, groups / (plan_.pairs() + 1));
      };
      return device;
    };
  }

  u32 highest() const { return static_cast<u32>(maxBitsPerWord(plan_.words(), plan_.type()) * plan_.words() - 1) | 1; }

  std::shared_ptr<LaunchPool> pool(u32 seats) {
    return std::make_shared<LaunchPool>(
        LaunchPool::Setting{
            .plan = plan_, .carry = carryShape(plan_, highest(), 0).value(), .seats = seats, .mostQueued = 64},
        opener());
  }

  std::unique_ptr<PooledEngine> join(LaunchPools& pools, u32 exponent, u32 jobs, u64 bytes = mebibyte) {
    return pools.join({card_, opener(), jobs, {exponent}, needs, {plan_, 1e-6}, bytes});
  }

  Plan plan_ = planFromText(smallPlan).value();
  const DeviceProfile card_ = realCard("H100");
  std::atomic<u32> mostTogether_ = 0;
  std::atomic<bool> broken_ = false;
};

TEST_F(Pool, JobsOfDifferentExponentsComeAndGoOnTheirOwnThreads) {
  const auto shared = pool(3);
  std::vector<std::future<void>> jobs;
  for (const u32 first : {9001U, 14001U, 19001U}) {
    jobs.push_back(std::async(std::launch::async, [&, first] {
      for (const u32 exponent : {first, first + 502}) {
        PooledEngine engine(shared, exponent, needs);
        EXPECT_TRUE(checkKnownAnswer(engine, needs).passed());
        expectSameAsGmp(engine);
      }
    }));
  }
  for (auto& job : jobs) job.get();
  EXPECT_EQ(shared->seatsTaken(), 0);
}

class PoolOfPlan : public Pool, public testing::WithParamInterface<std::string> {};

TEST_P(PoolOfPlan, WaitingRunsGoIntoOneLaunch) {
  plan_ = planFromText(GetParam()).value();
  const auto shared = pool(3);
  const std::array exponents{highest(), highest() - 100, highest() - 202};
  std::latch posted(1);
  for (const u32 exponent : exponents) shared->take(exponent, needs);
  shared->call(0, [&](Engine& /*engine*/) { posted.wait(); });
  for (u32 seat = 0; seat < 3; ++seat) {
    shared->call(seat, [](Engine& engine) { engine.write(x, 3); });
    shared->square(seat, x, std::vector<Affine>(30 + seat));
  }
  posted.count_down();
  for (u32 seat = 0; seat < 3; ++seat) {
    mpz_class found;
    shared->call(seat, [&](Engine& engine) { found = engine.read(x); });
    shared->finish(seat);
    EXPECT_TRUE(found == powerModulo(3, u64{1} << (30 + seat), mersenne(exponents.at(seat))));
  }
  EXPECT_GE(mostTogether_, 3);
}

INSTANTIATE_TEST_SUITE_P(Fp64, PoolOfPlan, testing::Values(smallPlan));
INSTANTIATE_TEST_SUITE_P(DISABLED_Integer, PoolOfPlan,
                         testing::Values("m31f32-c2x4.1.2r0w-m1-r4.2.2r0w-t1k16",
                                         "m31m61-c2x4.1.2r0h-m1-r6.2.2r0h-t1k16",
                                         "m31qqf32-c2x4.1.2r0w-m1-r4.2.2r0w-t1k16"));

TEST_F(Pool, OneJobsRoundoffMistakeOrIdlenessIsItsOwn) {
  const auto shared = pool(4);
  PooledEngine idle(shared, 12001, needs);
  PooledEngine mistaken(shared, 13001, needs);
  PooledEngine overfull(shared, 24001, needs);
  PooledEngine sound(shared, 19001, needs);
  idle.square(x, 40);
  mistaken.square(Reg{9}, 10);
  EXPECT_THROW(mistaken.read(x), std::out_of_range);
  overfull.write(x, 3);
  overfull.square(x, 60);

  expectSameAsGmp(sound);
  EXPECT_THROW(overfull.read(x), UnsoundEngine);
  overfull.write(x, 3);
  overfull.square(x, 5);
  EXPECT_TRUE(overfull.read(x) == powerModulo(3, 32, mersenne(24001)));
  EXPECT_TRUE(idle.health().sound());
  EXPECT_FALSE(shared->hasFailed());
}

TEST_F(Pool, AFailureOfTheDeviceReachesItsJobsAndEndsThePooling) {
  LaunchPools pools;
  const auto engine = join(pools, 19001, 4);
  ASSERT_TRUE(engine->health().sound());
  broken_ = true;
  EXPECT_THROW(engine->square(x, 1'000'000), Error);
  EXPECT_THROW(engine->health(), Error);
  EXPECT_EQ(join(pools, 19001, 4), nullptr);
}

TEST_F(Pool, OnlyJobsThatGainAndFitArePooled) {
  LaunchPools pools;
  EXPECT_EQ(join(pools, 19001, 2), nullptr);
  EXPECT_EQ(join(pools, 19001, 8, 10'000), nullptr);
  EXPECT_EQ(LaunchPools::seatsFor(1 << 20, 8, card_), 1);
  EXPECT_GT(LaunchPools::seatsFor(1 << 18, 8, card_), 1);
}

}  // namespace
}  // namespace nightjar
