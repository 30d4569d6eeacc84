// The real kernel against GMP.
#include "ibdwt/chip/chip_engine.h"

#include "ibdwt/plan/capacity.h"
#include "support/batch_check.h"

namespace nightjar {

void PrintTo(const ChipPlan& plan, std::ostream* out) { *out << toText(plan); }

namespace {

ChipPlan planOf(NumberType type, u32 residues, u32 outer, u32 mid, u32 secondMid, u32 inner) {
  return {{.sequences = 1, .outer = outer, .mid = mid, .secondMid = secondMid, .inner = inner, .type = type}, residues};
}

// Between them: every number type and number of stages, an odd and an even number of outer butterflies, and an odd and
// an even outer radix with and without twiddles of their own for the way back.
const std::array testPlans{planOf(NumberType::fp64, 4, 4, 1, 1, 15),   planOf(NumberType::fp64, 1, 3, 5, 2, 2),
                           planOf(NumberType::m31m61, 2, 3, 1, 1, 2),  planOf(NumberType::m31f32, 1, 6, 1, 1, 2),
                           planOf(NumberType::m31qf32, 8, 3, 1, 1, 2), planOf(NumberType::qqf32, 2, 2, 1, 1, 5),
                           planOf(NumberType::m31qqf32, 2, 2, 1, 1, 4)};

class EveryChipPlan : public testing::TestWithParam<ChipPlan> {};

// The exponents need not be prime, so these are the very limits.
TEST_P(EveryChipPlan, AgreesWithGmpAtTheLowestAndHighestBitsPerWord) {
  const auto device = openDevice({});
  const ChipPlan plan = GetParam();
  ASSERT_TRUE(isValid(plan));
  u32 lowest = plan.words();
  while (!carryShape(plan.asMatrix(), lowest, sumHeadroomBits)) ++lowest;
  const auto highest = static_cast<u32>(plan.words() * (maxBitsPerWord(plan.words(), plan.type()) - sumHeadroomBits));
  for (const u32 exponent : {lowest, highest}) {
    ChipEngine engine(*device, {.plan = plan, .seconds = 1e-4}, exponent, {.registers = 5, .lanes = 9});
    expectSameAsGmp(engine, 5, 400);
  }
}

INSTANTIATE_TEST_SUITE_P(ChipEngine, EveryChipPlan, testing::ValuesIn(testPlans));

// The first plan's kernel serves these too.
class ChipEngineOfOnePlan : public testing::Test {
 protected:
  std::unique_ptr<Device> device = openDevice({});
  ChipChoice choice{.plan = testPlans[0], .seconds = 1e-4};
};

TEST_F(ChipEngineOfOnePlan, ReportsTheRoundoffOfAnyOneLaneAndThenForgetsIt) {
  const u32 exponent = 25 * choice.plan.words() + 1;
  ChipEngine engine(*device, choice, exponent, {.lanes = 7});
  const Reg x{0};
  for (u32 lane = 0; lane < engine.lanes(); ++lane) {
    std::vector<mpz_class> values(engine.lanes(), 5);
    values[lane] = gmp_randclass(gmp_randinit_default).get_z_bits(exponent);
    engine.write(x, values);
    EXPECT_TRUE(engine.health().sound());
    engine.run(std::vector<Product>(2, {x, x, x}));
    EXPECT_FALSE(engine.health().sound()) << lane;
  }
}

TEST_F(ChipEngineOfOnePlan, TheMostLanesFitAndAGroupMoreDoesNot) {
  device->limitMemory(mebibyte);
  const u32 registers = 30;
  const auto most = static_cast<u32>(ChipEngine::mostLanes(*device, choice.plan, registers));
  const auto create = [&](u32 lanes) { return ChipEngine(*device, choice, 2003, {registers, lanes}).lanes(); };
  EXPECT_EQ(create(most), most);
  EXPECT_THROW(create(most + choice.plan.residues), Error);
}

TEST_F(ChipEngineOfOnePlan, AProgramMayBeCutIntoLaunchesAnywhere) {
  for (const double seconds : {1.0, 0.004}) {
    choice.seconds = seconds;
    ChipEngine engine(*device, choice, 2003, {.registers = 4, .lanes = 2});
    expectSameAsGmp(engine, 4);
  }
}

}  // namespace
}  // namespace nightjar
