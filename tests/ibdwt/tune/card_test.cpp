// Which engine a card gives, and when it gives none.
#include <regex>

#include "base/text.h"
#include "engine/known_answer.h"
#include "ibdwt/tune/pretended_card.h"
#include "support/devices/real_cards.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

using Engines = PretendedCard;

TEST_F(Engines, AnyKernelThatSkipsWorkFailsTheTest) {
  const Needs needs{.spectra = 2};
  TamperedDevice device;
  const Plan plan = Planner(DeviceProfile(device.capabilities())).best({smallExponent}, 1).at(0).plan;
  const TransformKernels kernels = kernelsFor(device, plan, {smallExponent}, needs);
  for (const std::string broken : {"", "squareRows", "multiplyRows", "multiplyRowsByDifference", "transformRows",
                                   "transformAndMultiplyRows", "fromWords", "toWords", "applyCarries", "pack"}) {
    device.onLaunch = [&](const std::string& kernel, u32& groups, auto) { groups -= kernel == broken ? 1 : 0; };
    GpuEngine engine(device, kernels, smallExponent, needs, false);
    EXPECT_EQ(checkKnownAnswer(engine, needs).passed(), broken.empty()) << broken;
  }
}

TEST_F(Engines, TheEstimateCoversWhatIsAllocatedAndTheLimitHolds) {
  const Needs needs{.registers = 3, .spectra = 5};
  Card card = start({realRoute()});
  const Estimate estimate = card.estimate(smallExponent, needs, {});
  const auto engine = card.create(smallExponent, needs, {});
  EXPECT_EQ(engine->words(), estimate.words);
  EXPECT_GE(estimate.bytes, estimate.availableBytes - card.device().availableBytes());
  expectError(Status::memory, "-maxAlloc", [&] { card.create(136279841, {}, {}); });
}

TEST_F(Engines, FftIsFollowedOnlyWhereItCanWork) {
  const auto wordsFor = [&](const std::string& fft, u32 exponent, const Caution& caution = {}) {
    return start({mockRoute()}, {.wishes = {.fft = fft, .others = false}}).estimate(exponent, {}, caution).words;
  };
  const u32 usual = wordsFor("", 136279841);
  EXPECT_EQ(wordsFor("8M", 136279841), 8U << 20);
  EXPECT_GT(wordsFor("+1", 136279841), usual);
  EXPECT_EQ(wordsFor("4M", 136279841), usual);
  EXPECT_EQ(wordsFor("7.5M", smallExponent), 512);
  EXPECT_GT(wordsFor("8M", 136279841, {.longerThan = 8 << 20}), 8U << 20);
  EXPECT_EQ(wordsFor("8M", 9973), 0);
}

// Every way to a double needs one of these names, or a literal with a point and no suffix.
TEST_F(Engines, ADeviceWithoutFp64GetsKernelsWithoutDoubles) {
  mock.capabilities.fp64 = false;
  expectError(Status::noDevice, "FP64",
              [&] { start({mockRoute()}, {.wishes = {.others = false}}).create(smallExponent, {}, {}); });

  const auto device = mockRoute().open();
  const Ladder ladder(DeviceProfile(mock.capabilities), {});
  const Needs needs{.spectra = 2, .correlation = 8};
  for (const Planner& planner : ladder.planners()) {
    const Demand demand{3021377};
    const Plan plan = planner.best(demand, 1).at(0).plan;
    const GpuEngine engine(*device, kernelsFor(*device, plan, demand, needs), demand.exponent, needs, true);
  }
  std::set<std::string_view> lines;
  for (const std::string_view text : mock.texts) {
    for (const std::string_view line : splitLines(text.substr(text.find("\"prelude\""))))
      lines.insert(line.substr(0, std::min(line.find("//"), line.find("asm"))));
  }
  EXPECT_TRUE(lines.contains("#line 1 \"cl/pass/correlate.cl\"\n"));
  const std::regex forbidden(
      R"(\b(double2?|as_double|makeDouble2|lowHalf|highHalf|fromHalves|\d+\.\d+|0x[\da-f.]+p[-+]?\d+)\b)"
      "|__VA_ARGS__");  // PoCL takes it, but NVIDIA's OpenCL does not
  for (const std::string_view line : lines)
    EXPECT_FALSE(std::regex_search(line.begin(), line.end(), forbidden)) << line;
}

TEST(Rates, DecideTheNumberTypeUnlessOneIsNamed) {
  const auto takesFp64 = [](const DeviceProfile& device, const PlanWishes& wishes = {}) {
    return Ladder(device, wishes).favourite({136279841}).plan.type() == NumberType::fp64;
  };
  const DeviceProfile fast = realCard("A100");
  DeviceProfile slow = fast;
  slow.rates.fp64 /= 32;
  EXPECT_TRUE(takesFp64(fast));
  EXPECT_FALSE(takesFp64(slow));
  EXPECT_FALSE(takesFp64(fast, {.fp64 = false}));
  EXPECT_TRUE(takesFp64(slow, {.others = false}));
}

TEST_F(Engines, RatesAreMeasuredOnceAndGoIntoTheEstimate) {
  mock.capabilities.memoryBytes = u64{1} << 32;
  const auto seconds = [&] {
    return start({mockRoute()}, {.wishes = {.others = false}}).estimate(77936863, {}, {}).secondsPerSquaring;
  };
  seconds();
  EXPECT_EQ(log.count("measured: memory"), 1);

  experienceOf(mockRoute()).update([](Experience& known) { known.rates = referenceRates; });
  const double quick = seconds();
  experienceOf(mockRoute()).update([](Experience& known) { known.rates.value().fp64 /= 1000; });
  EXPECT_GT(seconds(), 2 * quick);
  EXPECT_EQ(log.count("measured"), 0);
}

TEST_F(Engines, ACpuTakesMoreThanADaysWorkOnlyIfItIsNamed) {
  constexpr double day = 24 * 3600;
  EXPECT_NO_THROW(start({mockRoute()}).admit(1000 * day));
  EXPECT_EQ(log.count("A piece is missing"), 0);

  mock.capabilities.gpu = false;
  EXPECT_NO_THROW(start({mockRoute()}, {.named = true}).admit(1000 * day));
  Card cpu = start({mockRoute()});
  EXPECT_EQ(log.count("A piece is missing"), 1);
  EXPECT_NO_THROW(cpu.admit(0.9 * day));
  expectError(Status::noDevice, "A piece is missing", [&] { cpu.admit(1.1 * day); });
  expectError(Status::noDevice, "-device 0", [&] { cpu.create(136279841, {.operations = 136279841}, {}); });
  EXPECT_EQ(mock.builds, 0);
}

}  // namespace
}  // namespace nightjar
