#include <gtest/gtest.h>

#include <set>

#include "algo/pm1/stage1.h"
#include "algo/pm1/stage2_plan.h"
#include "math/pm1/power_smooth.h"
#include "math/pm1/wheel.h"
#include "math/primes.h"
#include "support/faulty_engine.h"
#include "support/reference.h"

namespace nightjar {
namespace {

// A number with one prime factor for each prime q of a range, and an x that has the order q modulo that factor. The
// factor divides stage 2's product if and only if q was tested, so a single run proves the whole range.
struct EveryOrder {
  EveryOrder(u64 b1, u64 b2) : b1(b1), b2(b2) {
    forEachPrime(b1, b2, [&](u64 order) {
      mpz_class factor = big(2 * order + 1);
      while (!isPrime(low64(factor)) || modulus % factor == 0 || root(factor, order) == 1) factor += big(2 * order);
      mpz_class inverse;
      mpz_invert(inverse.get_mpz_t(), modulus.get_mpz_t(), factor.get_mpz_t());
      x += modulus * ((root(factor, order) + factor - x % factor) * inverse % factor);
      modulus *= factor;
    });
  }

  static mpz_class root(const mpz_class& factor, u64 order) {
    mpz_class power = 2;
    power = powerModulo(power, low64(factor) / order, factor);
    return power;
  }

  bool coveredBy(const Snapshot& state) const { return state.value("product") % (modulus / neverFound) == 0; }

  u64 b1, b2;
  mpz_class neverFound = mersenne(61);  // keeps the product from being 0
  mpz_class modulus = neverFound;
  mpz_class x = 37;
};

// Works modulo any number, inside a Mersenne number so large that nothing wraps but the sign.
class AnyModulusEngine : public GmpEngine {
 public:
  AnyModulusEngine(const mpz_class& modulus, const Needs& needs)
      : GmpEngine(2 * static_cast<u32>(mpz_sizeinbase(modulus.get_mpz_t(), 2)) + 32, needs), modulus_(modulus) {}

  u64 differences = 0;

  void write(Reg x, const mpz_class& value) override {
    mpz_class rest = mpz_tstbit(value.get_mpz_t(), exponent() - 1) != 0 ? value - mersenne(exponent()) : value;
    mpz_mod(rest.get_mpz_t(), rest.get_mpz_t(), modulus_.get_mpz_t());
    GmpEngine::write(x, rest);
  }
  void square(Reg x, u64 count, Affine then) override {
    for (; count > 0; --count) {
      GmpEngine::square(x, 1, then);
      write(x, read(x));
    }
  }
  void multiply(Reg x, Spectrum y) override {
    GmpEngine::multiply(x, y);
    write(x, read(x));
  }
  void multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) override {
    ++differences;
    GmpEngine::multiplyByDifference(x, plus, minus);
    write(x, read(x));
  }
  void untransform(Reg to, Spectrum from) override {
    GmpEngine::untransform(to, from);
    write(to, read(to));
  }

 private:
  mpz_class modulus_;
};

Stage2Plan pairedPlan(u32 d, u32 buffers, u32 offsets = 0) {
  const PairedShape shape{d, std::max({offsets, buffers, halfTotient(d)}), buffers};
  return {shape, PairedStage2::needs(shape)};
}

Stage2Plan polyPlan(u32 d, u32 batch) { return {PolyShape{d, batch}, PolyStage2::needs({d, batch})}; }

Snapshot emptyStart(u64 b1) { return stage2Start(2, 127, b1); }

// A snapshot after every `stride` steps, the last of them finished.
std::vector<Snapshot> runStage2(const EveryOrder& number, const Stage2Plan& plan, const Snapshot& from, u64 b2,
                                u64 stride = ~u64{0}) {
  AnyModulusEngine engine(number.modulus, plan.needs);
  const std::unique_ptr<Job> job = plan.start(engine, number.x, b2, from);
  std::vector<Snapshot> states;
  while (job->progress().done < job->progress().total) {
    job->advance(stride);
    Check check = job->check({});
    EXPECT_EQ(check.verdict, Verdict::verified);
    if (check.verdict != Verdict::verified) return {from};
    if (states.empty() || check.state.position > states.back().position) states.push_back(std::move(check.state));
  }
  return states;
}

const std::vector<Stage2Plan>& manyPlans() {
  static const std::vector plans{pairedPlan(6, 1),      polyPlan(6, 2),       pairedPlan(30, 3),  polyPlan(30, 3),
                                 pairedPlan(30, 5, 14), pairedPlan(210, 7),   polyPlan(42, 2),    polyPlan(210, 2),
                                 pairedPlan(66, 40),    pairedPlan(2310, 11), polyPlan(18, 1000), polyPlan(60, 5),
                                 pairedPlan(30030, 23)};
  return plans;
}

}  // namespace

TEST(Stage2, TestsEveryPrimeOfAnyRange) {
  for (const auto& [b1, b2] : {Range{2, 3},
                               {2, 19},
                               {4, 23},
                               {2, 700},
                               {24, 28},
                               {100, 101},
                               {300, 1200},
                               {14'900, 15'100},
                               {u64{1} << 33, (u64{1} << 33) + 600}}) {
    const EveryOrder number(b1, b2);
    for (const Stage2Plan& plan : manyPlans()) {
      const Snapshot last = runStage2(number, plan, emptyStart(b1), b2).back();
      EXPECT_TRUE(number.coveredBy(last)) << b1 << " to " << b2 << ", plan " << &plan - manyPlans().data();
      EXPECT_EQ(coverageOf(last).done, b2);
    }
  }
}

TEST(Stage2, SkipsNoPrimeWhenAnyPlanTakesOverAtAnyPoint) {
  const EveryOrder number(3, 420);
  std::size_t other = 0;
  for (const Stage2Plan& plan : manyPlans()) {
    const std::vector<Snapshot> states = runStage2(number, plan, emptyStart(number.b1), number.b2, 1);
    EXPECT_FALSE(number.coveredBy(states.front()));
    for (const Snapshot& state : states) {
      const auto next = [&] { return manyPlans()[++other % manyPlans().size()]; };
      const std::vector<Snapshot> second = runStage2(number, next(), state, number.b2, 40);
      ASSERT_TRUE(number.coveredBy(second.back())) << &plan - manyPlans().data() << " at " << state.position;
      const Snapshot third = runStage2(number, next(), second[second.size() / 2], number.b2).back();
      ASSERT_TRUE(number.coveredBy(third)) << &plan - manyPlans().data() << " at " << state.position;
    }
  }
}

TEST(Stage2, SkipsNoPrimeWhenB2ChangesOnTheWay) {
  const EveryOrder number(20, 900);
  const EveryOrder lowPart(20, 100);
  for (const Stage2Plan& plan : manyPlans()) {
    for (const Snapshot& state : runStage2(number, plan, emptyStart(number.b1), 700, 60)) {
      EXPECT_TRUE(number.coveredBy(runStage2(number, plan, state, 900).back()));
      EXPECT_TRUE(lowPart.coveredBy(runStage2(number, plan, state, 100).back()));
    }
  }
}

TEST(Stage2, DoesAsManyProductsAsWereCounted) {
  const EveryOrder number(1000, 1100);
  for (const Stage2Plan& plan : {pairedPlan(30030, 500), pairedPlan(210, 50, 150)}) {
    AnyModulusEngine engine(number.modulus, plan.needs);
    const auto job = plan.start(engine, number.x, 100'000, emptyStart(1000));
    job->advance(~u64{0});
    const u64 counted = countProducts({.done = 1000}, 100'000, std::get<PairedShape>(plan.shape)).products;
    EXPECT_EQ(engine.differences, counted);
    EXPECT_EQ(job->progress().done, counted);
  }
}

namespace {

constexpr u32 faultExponent = 1277;

Check checkAfterFaults(const Stage2Plan& plan, Faults& faults) {
  FaultyEngine engine(std::make_unique<GmpEngine>(faultExponent, plan.needs), faults);
  const mpz_class x = mersenne(faultExponent) / 1001;
  const auto job = plan.start(engine, x, 300, stage2Start(x, faultExponent, 100));
  job->advance(~u64{0});
  return job->check({});
}

}  // namespace

// What is left is a wrong multiplication into the piece itself, or a wrong output of the filter.
TEST(Stage2, CatchesAFaultAnywhereButInTheProduct) {
  const u64 products = countProducts({.done = 100}, 300, {30, 4, 3}).products;
  const u64 blocks = countBlocks({.done = 100}, 300, 30);
  for (const auto& [plan, unchecked] : {std::pair{pairedPlan(30, 3), products}, {polyPlan(30, 3), 2 * blocks}}) {
    Faults none;
    const Check good = checkAfterFaults(plan, none);
    ASSERT_EQ(good.verdict, Verdict::verified);
    const auto slipsThrough = [&, &plan = plan](Faults faults) {
      const Check check = checkAfterFaults(plan, faults);
      return check.verdict == Verdict::verified && check.state.value("product") != good.state.value("product");
    };
    u64 unseen = 0;
    for (u64 at = 0; at < none.products; ++at) {
      if (slipsThrough({.flipAtProduct = at})) ++unseen;
      EXPECT_FALSE(slipsThrough({.zeroAtProduct = at})) << at;
    }
    EXPECT_LE(unseen, unchecked);
    for (u64 at = 0; at < none.reads; ++at) {
      EXPECT_FALSE(slipsThrough({.flipAtRead = at}) || slipsThrough({.zeroAtRead = at})) << at;
    }
  }
}

// Each time that the end is reached, the Runner checks and saves.
TEST(Stage2, AnEndThatWasEstimatedTooLowIsNotReachedAgainAtEveryStep) {
  struct Underestimated : PairedStage2 {
    Underestimated(Engine& engine, const mpz_class& x, const PairedShape& shape)
        : PairedStage2(engine, x, 100'000, stage2Start(x, 127, 100), shape) {
      expectSteps(countProducts({.done = 100}, 100'000, shape).products * 9 / 10);
    }
  };
  const PairedShape shape{210, 24, 24};
  GmpEngine engine(127, PairedStage2::needs(shape));
  const mpz_class x = 5;
  Underestimated job(engine, x, shape);
  std::set<u64> ends;
  for (; job.progress().done < job.progress().total; job.advance(1)) ends.insert(job.progress().total);
  EXPECT_LE(ends.size(), 6);
}

TEST(Stage2, NoticesAConstantSpectrumThatChanges) {
  for (const Stage2Plan& plan : {pairedPlan(30, 4), polyPlan(30, 3)}) {
    GmpEngine engine(faultExponent, plan.needs);
    const mpz_class x = mersenne(faultExponent) / 1001;
    const auto job = plan.start(engine, x, 3000, stage2Start(x, faultExponent, 100));
    while (job->progress().done < 10) job->advance(1);
    engine.transform(Spectrum{Stage2::sharedSpectra + 1}, Reg{1});
    EXPECT_EQ(job->check({}).verdict, Verdict::corrupt);
  }
}

TEST(Stage1, AnExtensionGivesTheSamePowerAndCatchesEveryFault) {
  constexpr u32 exponent = 521;
  const auto direct = [](u64 b1) { return powerMod(3, 2 * exponent * powerSmooth(b1), exponent); };
  const mpz_class base = direct(20);
  const mpz_class expected = direct(130);
  for (const u64 spare : {1U, 2U, 9U}) {
    const auto extend = [&](Faults& faults) {
      const Needs needs = Stage1Extension::needs(1'000'000, spare);
      FaultyEngine engine(std::make_unique<GmpEngine>(exponent, needs), faults);
      Power power = extensionPower(20, 130);
      power.block = 20;
      Stage1Extension job(engine, needs, base, power, nullptr);
      while (job.progress().done < power.steps) job.advance(33);
      return job.check({});
    };
    Faults none;
    const Check good = extend(none);
    ASSERT_EQ(good.verdict, Verdict::verified);
    EXPECT_EQ(good.state.value("residue"), expected);
    for (u64 at = 0; at < none.products; ++at) {
      for (Faults faults : {Faults{.flipAtProduct = at}, Faults{.flipAtWrite = at % none.writes}}) {
        const Check check = extend(faults);
        EXPECT_TRUE(check.verdict == Verdict::corrupt || check.state.value("residue") == expected) << at;
      }
    }
  }
}

}  // namespace nightjar
