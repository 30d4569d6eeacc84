#include "app/bench_figures.h"

#include <algorithm>
#include <cmath>

#include "algo/ecm/plan.h"
#include "algo/ecm/stage1.h"
#include "algo/ecm/stage2.h"
#include "algo/pm1/stage1.h"
#include "algo/prp.h"
#include "base/stopwatch.h"
#include "math/pm1/bounds.h"
#include "run/check_schedule.h"
#include "run/measure.h"
#include "work/tf_work.h"

namespace nightjar {
namespace {

// Enough that none is still in a cache when its turn comes again, as in a real run.
constexpr u32 benchBuffers = 6;

// The inner loop of the paired stage 2, on whatever the spectra hold.
class ProductLoop : public Job {
 public:
  explicit ProductLoop(Engine& engine) : engine_(engine) {}

  Progress progress() const override { return {done_, ~u64{0}}; }
  Check check(const Hurry& /*hurry*/) override { return {.verdict = Verdict::unverified}; }
  void advance(u64 steps) override {
    for (; steps > 0; --steps, ++done_) {
      engine_.multiplyByDifference(Reg{0}, Spectrum{0}, Spectrum{1 + static_cast<u32>(done_ % benchBuffers)});
    }
  }

 private:
  Engine& engine_;
  u64 done_ = 0;
};

// A step is a product.
class EcmLoop : public Job {
 public:
  explicit EcmLoop(EcmStage& stage) : stage_(stage) {}

  Progress progress() const override {
    const u64 done = stage_.recorder().products();
    return {done, stage_.isOver() ? done : ~u64{0}};
  }
  Check check(const Hurry& /*hurry*/) override { return {.verdict = Verdict::unverified}; }
  void advance(u64 steps) override { stage_.run(steps); }

 private:
  EcmStage& stage_;
};

double secondsPerProduct(EcmStage&& stage) {
  EcmLoop loop(stage);
  loop.advance(1);  // fills every word
  return measureSecondsPerStep(loop, 0.7, [&] {
    if (!stage.recorder().health().sound())
      throw Error(Status::hardware, "ECM on M{} has too much round-off", stage.recorder().exponent());
  });
}

}  // namespace

std::vector<Figure> measurePrp(const Context& context, u32 exponent) {
  Needs needs = Prp::needs(exponent);
  needs.operations = 0;  // a benchmark uses the tuning that there is, and adds none
  const u64 bytes = context.engines.estimate(exponent, needs, {}).bytes;
  const std::unique_ptr<Engine> engine = context.engines.create(exponent, needs, {});
  double roundoff = 0;
  bool sound = true;
  const auto wait = [&] {
    const Health health = engine->health();
    roundoff = std::max(roundoff, health.roundoff);
    sound = sound && health.sound();
  };

  // By then the residue has filled every word, which is when a card draws its full power.
  Prp job(*engine, context.options.block, {}, nullptr);
  job.advance(std::min(40U, exponent / 2));
  const double secondsPerStep = measureSecondsPerStep(job, 1, wait);

  const Stopwatch watch;
  const Check check = job.check([&] { return context.runner.stopRequested(); });
  double checkSeconds = watch.seconds();
  context.runner.throwIfStopped();
  wait();
  if (!sound || check.verdict != Verdict::verified) {
    throw Error(Status::hardware, "M{} failed its check, with a round-off of {:.3f}", exponent, roundoff);
  }

  // A check on a block's end, as in a real run, squares for exactly one block; this one did more or fewer.
  const auto block = static_cast<double>(check.state.counter("block"));
  const auto done = static_cast<double>(check.state.position);
  const double squarings = done <= block ? done : block + std::ceil(done / block) * block - done;
  checkSeconds = std::max(checkSeconds - squarings * secondsPerStep, 0.0) + block * secondsPerStep;
  const auto stride = static_cast<double>(steadyCheckStride(exponent, secondsPerStep, checkSeconds));

  return {{"fft-length", "words", static_cast<double>(engine->words())},
          {"us-per-iteration", "PRP us/it", 1e6 * (secondsPerStep + checkSeconds / stride), 2},
          {"roundoff", "round-off", roundoff, 3},
          {"memory-mib", "MiB", static_cast<double>(bytes) / mebibyte, 1}};
}

std::vector<Figure> measurePm1(const Context& context, u32 exponent) {
  constexpr u64 b1 = 500'000;
  constexpr double seconds = 0.5;
  const Power power = stage1Power(exponent, b1);
  Needs needs = CheckedPower::needs(0);
  needs.spectra += benchBuffers;
  const std::unique_ptr<Engine> engine = context.engines.create(exponent, needs, {});
  const auto wait = [&] {
    if (!engine->health().sound()) throw Error(Status::hardware, "P-1 of M{} has too much round-off", exponent);
  };

  CheckedPower stage1(*engine, power, nullptr);
  stage1.advance(40);  // fills every word
  const double bit = measureSecondsPerStep(stage1, seconds, wait);

  for (u32 i = 0; i < needs.spectra; ++i) {
    engine->square(Reg{0}, 1, {.times = 3});
    engine->transform(Spectrum{i}, Reg{0});
  }
  ProductLoop stage2(*engine);
  return {{"us-per-stage1-bit", "P1 us/bit", 1e6 * bit, 2},
          {"us-per-stage2-product", "P2 us/product", 1e6 * measureSecondsPerStep(stage2, seconds, wait), 2}};
}

std::vector<Figure> measureEcm(const Context& context, u32 exponent) {
  constexpr u32 largestUsualExponent = 31'000'000;
  if (exponent > largestUsualExponent) return {};
  const EcmOrder order{.exponent = exponent, .bounds = {50'000, 5'000'000}, .curves = maxCurves};
  const EcmPlan plan = planEcm(context.engines, order, {});
  const u32 curves = plan.lanes - 1;
  const auto engineWith = [&](u32 registers) {
    return context.engines.createBatch(exponent, {registers, plan.lanes}, {});
  };
  Legs legs(order.bounds, plan.shape.pairs());

  EcmBatch batch = EcmBatch::fresh(exponent, u64{1} << 52, curves);
  const double stage1 = secondsPerProduct(EcmStage1(*engineWith(EcmStage1::registers), batch, order.bounds.b1)) *
                        static_cast<double>(EcmStage1::countProducts(order.bounds.b1));
  context.runner.throwIfStopped();
  batch.coverage.done = order.bounds.b1;
  legs.after(batch.coverage).wait();
  const double stage2 =
      secondsPerProduct(EcmStage2(*engineWith(plan.shape.registers()), batch, order.bounds, plan.shape, legs)) *
      plan.shape.products;
  return {{"ecm-fft-length", "ECM words", static_cast<double>(plan.words)},
          {"ecm-curves-at-once", "curves", static_cast<double>(curves)},
          {"ecm-stage1-ms-per-curve", "E1 ms/curve", 1e3 * stage1 / curves, 2},
          {"ecm-stage2-ms-per-curve", "E2 ms/curve", 1e3 * stage2 / curves, 2}};
}

std::vector<Figure> measureTf(const Context& context, u32 exponent) {
  if (exponent < minFactorExponent) return {};
  const auto bits = static_cast<u32>(usualTfBits(exponent));
  return {{"tf-bits", "TF bits", static_cast<double>(bits)},
          {"tf-ghz-days-per-day", "GHz-d/day", measureTfSpeed(context, exponent, bits, 1)}};
}

}  // namespace nightjar
