// The real kernels against GMP.
#include "ibdwt/gpu/gpu_engine.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "engine/gmp_engine.h"
#include "ibdwt/plan/capacity.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

// Between them: every radix, tile width, kind of exchange and number of stages, and the middle pass.
const std::array<std::string, 6> testPlans{
    "c1x20.1.18r0h-m1-r24.1.2r0w-t3k16", "c2x2.1.2r0w-m36-r2.1.4r0w-t1k16",  "c2x5.3.4r0h-m3-r7.6.3r0h-t3k16",
    "c1x9.1.10r0w-m1-r12.1.2r0w-t5k16",  "c4x14.8.2r0w-m1-r15.1.4r0w-t2k16", "c2x16.1.2r0w-m48-r21.1.2r0w-t1k16",
};

// Every other number type. Between them: every odd radix of each field, four stages, and a middle pass that shifts its
// points and one that does not. PoCL is slow to compile them, so the second list is left to scripts/slow-checks.
const std::array<std::string, 3> integerPlans{"m31f32-c1x8.1.4r0w-m7-r8.1.4r0w-t2k16",
                                              "m31qf32-c2x4.4.2.2r0h-m1-r6.4.2.2r0w-t2k16j",
                                              "m31qqf32-c2x4.1.2r0w-m1-r4.1.2r0w-t1k16"};
const std::array<std::string, 5> slowIntegerPlans{
    "m31m61-c2x16.1.2r0h-m2-r7.3.2r0h-t1k16", "qqf32-c2x7.5.2r0w-m1-r9.1.8r0w-t1k16",
    "m31m61-c1x2.2.2r0w-m14-r9.1.2r0w-t1k16", "m31qqf32-c4x8.1.2r0w-m3-r16.1.4r0w-t1k16",
    "qqf32-c1x3.2.2.4r0w-m5-r2.1.3r0w-t2k16"};

u32 primeAtMost(double limit) {
  auto exponent = static_cast<u32>(limit);
  while (!isPrime(exponent)) --exponent;
  return exponent;
}

u32 highestExponent(const Plan& plan) { return primeAtMost(maxBitsPerWord(plan.words(), plan.type()) * plan.words()); }

u32 lowestExponent(const Plan& plan) {
  u32 exponent = traitsOf(plan.type()).leastBits * plan.words();
  while (!carryShape(plan, exponent, 0) || !isPrime(exponent)) ++exponent;
  return exponent;
}

// Applies the same random operations to every engine, and compares their registers now and then.
void expectAgreement(const std::vector<Engine*>& engines, const Needs& needs, u32 steps) {
  const u32 exponent = engines.front()->exponent();
  std::mt19937 random(exponent);
  gmp_randclass bits(gmp_randinit_default);
  const auto below = [&](u32 count) { return static_cast<u32>(random() % count); };
  const auto everywhere = [&](auto operation) {
    for (Engine* engine : engines) operation(*engine);
  };
  const auto expectSame = [&](Reg x) {
    const mpz_class expected = engines.front()->read(x);
    everywhere([&](Engine& engine) { ASSERT_TRUE(engine.read(x) == expected); });
  };
  const auto fill = [&](Reg x) {
    const mpz_class value = bits.get_z_bits(exponent);
    everywhere([&](Engine& engine) { engine.write(x, value); });
  };

  for (u32 i = 0; i < needs.spectra; ++i) {
    fill(Reg{0});
    everywhere([&](Engine& engine) { engine.transform(Spectrum{i}, Reg{0}); });
  }
  for (u32 i = 0; i < needs.registers; ++i) fill(Reg{i});
  Reg x{0};
  for (u32 step = 0; step < steps; ++step) {
    if (below(4) == 0) x = Reg{below(needs.registers)};
    const Reg other{below(needs.registers)};
    const u32 index = below(needs.spectra);
    const Spectrum y{index};
    const Spectrum z{(index + 1) % needs.spectra};
    const Affine minus{.minusBit = below(2) == 0 ? below(exponent) : below(2) * (exponent - 1)};
    switch (below(12)) {
      case 0: everywhere([&](Engine& engine) { engine.square(x, 2); }); break;
      case 1: everywhere([&](Engine& engine) { engine.square(x, 1, {.times = 3}); }); break;
      case 2: everywhere([&](Engine& engine) { engine.square(x, 2, minus); }); break;
      case 3: everywhere([&](Engine& engine) { engine.multiply(x, y); }); break;
      case 4: everywhere([&](Engine& engine) { engine.multiplyByDifference(x, y, z); }); break;
      case 5:
        everywhere([&](Engine& engine) {
          engine.square(x, 1, minus);
          engine.transform(y, x);
        });
        break;
      case 6: everywhere([&](Engine& engine) { engine.copy(other, x); }); break;
      case 7: everywhere([&](Engine& engine) { engine.copy(x, other); }); break;
      case 8:
        everywhere([&](Engine& engine) {
          engine.untransform(x, y);
          engine.square(x);
        });
        break;
      case 10:
        everywhere([&](Engine& engine) {
          engine.transform(y, x);
          engine.multiply(x, other == x ? y : z);
        });
        break;
      case 9: expectSame(other); break;
      default: fill(other);
    }
  }
  for (u32 i = 0; i < needs.registers; ++i) expectSame(Reg{i});
}

class EveryPlan : public testing::TestWithParam<std::string> {};

TEST_P(EveryPlan, AgreesWithGmpAtTheLowestMiddleAndHighestBitsPerWord) {
  const auto device = openDevice({});
  const Plan plan = planFromText(GetParam()).value();
  const Needs needs{.registers = 3, .spectra = 3};
  const u32 lowest = lowestExponent(plan);
  const u32 highest = highestExponent(plan);
  const bool capped = maxBitsPerWord(plan.words(), plan.type()) == traitsOf(plan.type()).mostBits;
  for (const u32 exponent : {lowest, primeAtMost((lowest + highest) / 2.0), highest}) {
    SCOPED_TRACE(exponent);
    const TransformKernels kernels(*device, plan, carryShape(plan, exponent, 0).value());
    GmpEngine exact(exponent, needs);
    GpuEngine fused(*device, kernels, exponent, needs, true);
    GpuEngine conforming(*device, kernels, exponent, needs, false);
    expectAgreement({&exact, &fused, &conforming}, needs, 100);

    const Health health = fused.health();
    EXPECT_TRUE(health.sound());
    EXPECT_GT(health.roundoff, exponent == highest && !capped ? 0.1 : usesFp64(plan.type()) ? 0 : -1);

    // Lucas-Lehmer can take the top bit from a word that is already as negative as a balanced word can be.
    for (const u32 word : {1U, 2U, 3U, 4U}) {
      const auto top = static_cast<u32>(ceilDiv(u64{word} * exponent, plan.words())) - 1;
      const mpz_class root = mpz_class(1) << (top % 2 == 0 ? top : top + exponent) / 2;
      for (Engine* engine : {&fused, &conforming}) {
        engine->write(Reg{1}, root);
        engine->square(Reg{1}, 1, {.minusBit = top});
        engine->square(Reg{1}, 1, {.minusBit = 1});
        EXPECT_TRUE(engine->read(Reg{1}) == mersenne(exponent) - 2) << word;
      }
    }

    // The two paths give the same words, and so the same bits in a spectrum.
    for (Engine* engine : {&fused, &conforming}) {
      engine->write(Reg{0}, exact.read(Reg{0}));
      engine->square(Reg{0}, 3);
      engine->transform(Spectrum{0}, Reg{0});
    }
    EXPECT_EQ(fused.checksum(Spectrum{0}), conforming.checksum(Spectrum{0}));
    EXPECT_NE(fused.checksum(Spectrum{0}), fused.checksum(Spectrum{1}));
  }
}

INSTANTIATE_TEST_SUITE_P(GpuEngine, EveryPlan, testing::ValuesIn(testPlans));
INSTANTIATE_TEST_SUITE_P(IntegerEngine, EveryPlan, testing::ValuesIn(integerPlans));
INSTANTIATE_TEST_SUITE_P(DISABLED_IntegerEngine, EveryPlan, testing::ValuesIn(slowIntegerPlans));

TEST(GpuEngine, TheTestPlansCoverEveryRadix) {
  std::set<u32> covered;
  for (const std::string& text : testPlans) {
    const Plan plan = planFromText(text).value();
    for (const Pass& pass : {plan.columns, plan.rows}) covered.insert({pass.outer, pass.mid, pass.inner, plan.middle});
  }
  for (const u32 radix : radices) EXPECT_TRUE(covered.contains(radix)) << radix;
  for (const u32 radix : longMiddles) EXPECT_TRUE(covered.contains(radix)) << radix;
}

class OnePlan : public testing::TestWithParam<std::string> {
 protected:
  GpuEngine engineFor(u32 exponent) { return {*device_, kernels_, exponent, {}, true}; }

  const Plan plan_ = planFromText(GetParam()).value();
  const std::unique_ptr<Device> device_ = openDevice({});
  const TransformKernels kernels_{*device_, plan_, carryShape(plan_, highestExponent(plan_), 0).value()};
};

INSTANTIATE_TEST_SUITE_P(GpuEngine, OnePlan, testing::Values(testPlans[3], integerPlans[0]));
INSTANTIATE_TEST_SUITE_P(DISABLED_GpuEngine, OnePlan, testing::Values(slowIntegerPlans[0]));

// Long runs of equal bits make borrows cross words and chunks.
TEST_P(OnePlan, SpecialValuesSurviveTheWords) {
  const u32 exponent = highestExponent(plan_);
  GpuEngine engine = engineFor(exponent);
  const mpz_class all = mersenne(exponent);
  const mpz_class top = mpz_class(1) << (exponent - 1);
  for (const mpz_class& value : std::vector<mpz_class>{0, 1, all, all - 1, top, top - 1, all / 3, mersenne(1024)}) {
    engine.write(Reg{0}, value);
    EXPECT_TRUE(engine.read(Reg{0}) == value % all);
  }
  engine.write(Reg{0}, 0);
  engine.square(Reg{0}, 1, {.minusBit = 1});
  EXPECT_TRUE(engine.read(Reg{0}) == all - 2);
}

TEST_P(OnePlan, TooManyBitsPerWordShowAsRoundoffOnce) {
  const u32 exponent = primeAtMost(highestExponent(plan_) + 1.5 * plan_.words());
  GpuEngine engine = engineFor(exponent);
  engine.write(Reg{0}, 3);
  engine.square(Reg{0}, 40);
  EXPECT_FALSE(engine.health().sound());
  EXPECT_TRUE(engine.health().sound());

  engine.write(Reg{0}, 3);
  engine.square(Reg{0}, 40);
  EXPECT_THROW(engine.read(Reg{0}), UnsoundEngine);
  engine.write(Reg{0}, 3);
  EXPECT_EQ(engine.read(Reg{0}), 3);
}

}  // namespace
}  // namespace nightjar
