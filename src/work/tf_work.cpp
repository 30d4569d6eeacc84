#include "work/tf_work.h"

#include "run/measure.h"
#include "tf/trial_factoring.h"

namespace nightjar {
namespace {

double gigahertzDaysADay(const Level& level, double secondsPerStep) {
  return secondsPerStep > 0 ? level.gigahertzDays() / static_cast<double>(level.steps()) / secondsPerStep * 86400 : 0;
}

// Zero for a method that fails its self-test.
double speedOf(Device& device, const TfMethod& method, const Level& level, double seconds) {
  TrialFactoring job(device, method, {level.exponent(), level.bits() - 1, level.bits()}, TfStop::never, nullptr);
  job.advance(1);  // builds the kernels
  const double secondsPerStep = measureSecondsPerStep(job, seconds, [] {});
  return job.check({}).verdict == Verdict::verified ? gigahertzDaysADay(level, secondsPerStep) : 0;
}

// No driver says how fast its FP64 is, so both methods are timed where the level is long enough to repay it.
TfMethod fastestMethod(Device& device, const Level& level) {
  constexpr u64 fewSteps = 1 << 16;
  const TfMethod integer = TfMethod::on(device.capabilities(), Arithmetic::integer);
  const TfMethod mixed = TfMethod::on(device.capabilities(), Arithmetic::mixed);
  if (!device.capabilities().fp64 || !mixed.isMixedAt(level) || level.steps() < fewSteps) return integer;
  return speedOf(device, mixed, level, 0.1) > speedOf(device, integer, level, 0.1) ? mixed : integer;
}

// Only a stop at a factor leaves a level incomplete, and the levels below it are then reported on their own.
std::vector<Result> tfResults(const Task& task, const FactorRange& range, const Snapshot& last) {
  const FactorRange::Place place = range.reached(last.position);
  const u32 top = place.level.bits();
  std::vector<mpz_class> factors = TrialFactoring::factors(last);
  if (last.position == place.end()) return {{task.exponent, 0, TfResult{task.bitLow, top, true, std::move(factors)}}};

  const mpz_class bottom = mpz_class(1) << (top - 1);
  TfResult complete{task.bitLow, top - 1, true, {}};
  TfResult begun{top - 1, top, false, {}};
  for (const mpz_class& factor : factors) {
    (factor < bottom && factor >> task.bitLow != 0 ? complete : begun).factors.push_back(factor);
  }
  std::vector<Result> results;
  if (complete.bitLow < complete.bitHigh) results.push_back({task.exponent, 0, std::move(complete)});
  if (!begun.factors.empty()) results.push_back({task.exponent, 0, std::move(begun)});
  return results;
}

}  // namespace

Outcome runTf(const Context& context, const Task& task) {
  const u32 exponent = task.exponent;
  const FactorRange range(exponent, task.bitLow, task.bitHigh);
  std::optional<TfMethod> method;
  const Phase phase{
      .exponent = exponent,
      .describe =
          [&](const Pace& pace) {
            const auto [done, total] = pace.progress;
            const Level& level = range.reached(done).level;
            return fmt::format("TF 2^{} to 2^{}: {:.2f}%, {:.0f} GHz-d/day", level.bits() - 1, level.bits(),
                               100 * static_cast<double>(done) / static_cast<double>(std::max<u64>(total, 1)),
                               gigahertzDaysADay(level, pace.secondsPerStep));
          },
      .store = context.checkpoints(exponent, fmt::format("tf-{}-{}", task.bitLow, task.bitHigh)),
      .job =
          [&](Engine* /*none*/, const Snapshot* from) {
            if (!method) method = fastestMethod(*context.device, range.reached(range.steps()).level);
            return std::make_unique<TrialFactoring>(
                *context.device, *method, range, context.options.tfStop, from,
                [&](const mpz_class& factor) { context.log("{} has the factor {}", exponent, factor.get_str()); });
          },
      .firstCheck = 0,
  };
  SharedSnapshot last;
  while (!last) {
    try {
      last = context.runner.run(phase).state;
    } catch (const Error& failure) {
      if (!context.engines.fallBack(failure)) throw;
    }
  }
  return {.results = tfResults(task, range, *last), .leftovers = phase.store->files()};
}

double measureTfSpeed(const Context& context, u32 exponent, u32 bits, double seconds) {
  const Level level(exponent, bits);
  const double speed = speedOf(*context.device, fastestMethod(*context.device, level), level, seconds);
  if (speed == 0) throw Error(Status::hardware, "trial factoring of M{} failed its self-test", exponent);
  return speed;
}

}  // namespace nightjar
