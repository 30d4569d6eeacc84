#include "work/pm1_bench.h"

#include "algo/pm1/stage1.h"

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

}  // namespace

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

}  // namespace nightjar
