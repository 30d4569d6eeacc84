#include "work/tf_work.h"

#include "gimps/peer_files.h"
#include "run/measure.h"
#include "tf/trial_factoring.h"

namespace nightjar {
namespace {

double gigahertzDaysADay(const Level& level, double secondsPerStep) {
  return secondsPerStep > 0 ? level.gigahertzDays() / static_cast<double>(level.steps()) / secondsPerStep * 86400 : 0;
}

// Only a stop at a factor leaves a level incomplete, and the levels below it are then reported on their own.
std::vector<Result> tfResults(const Task& task, const TfGoal& goal, const Snapshot& last) {
  const FactorRange::Place place = goal.range.reached(last.position);
  const u32 top = place.level.bits();
  std::vector<mpz_class> factors = TrialFactoring::factors(last, goal);
  const std::vector<mpz_class>& known = task.knownFactors;
  if (last.position == place.end())
    return {{task.exponent, 0, TfResult{task.bitLow, top, true, std::move(factors), known}}};

  const mpz_class bottom = mpz_class(1) << (top - 1);
  TfResult complete{task.bitLow, top - 1, true, {}, known};
  TfResult begun{top - 1, top, false, {}, known};
  for (const mpz_class& factor : factors) {
    (factor < bottom ? complete : begun).factors.push_back(factor);
  }
  std::vector<Result> results;
  if (complete.bitLow < complete.bitHigh) results.push_back({task.exponent, 0, std::move(complete)});
  if (!begun.factors.empty()) results.push_back({task.exponent, 0, std::move(begun)});
  return results;
}

}  // namespace

Outcome runTf(const Context& context, const Task& task) {
  const u32 exponent = task.exponent;
  const TfGoal goal{{exponent, task.bitLow, task.bitHigh}, context.options.tfStop, task.knownFactors};
  const FactorRange& range = goal.range;
  const fs::path progressFile = context.options.dir / tfProgressName(exponent, task.bitLow, task.bitHigh);
  const auto announce = [&](const mpz_class& prime) {
    context.log("{} has the factor {}{}", exponent, prime.get_str(),
                goal.isNew(prime) ? "" : ", which is known or lies below the range, and is not reported");
  };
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
            return std::make_unique<TrialFactoring>(*context.device, *context.searchers, goal, from, announce);
          },
      .firstCheck = 0,
      .savesEnd = false,
      .firstCheckSeconds = 5,  // AutoPrimeNet learns the speed from a checkpoint, and fetches work by it
      .firstSlice = context.searchers->briefSteps(*context.device, range.at(0).level),
      .afterSave =
          [&](const Snapshot& state) {
            const double share = static_cast<double>(state.position) / static_cast<double>(range.steps());
            replaceFile(progressFile, tfProgressLine(exponent, task.bitLow, task.bitHigh, share, state.seconds));
          },
  };
  SharedSnapshot last;
  while (!last) {
    try {
      last = context.runner.run(phase).state;
    } catch (const Error& failure) {
      if (!context.engines.fallBack(failure)) throw;
    }
  }
  Outcome outcome{.results = tfResults(task, goal, *last), .leftovers = phase.store->files()};
  if (pathExists(progressFile)) outcome.leftovers.push_back(progressFile);
  if (!TrialFactoring::factors(*last, goal).empty())
    outcome.leftovers = joined(outcome.leftovers, context.pm1Files(exponent).keptFiles());
  return outcome;
}

// A first sample lets the pool learn the speed, by which it picks the kernel that a real job would settle on.
double measureTfSpeed(const Context& context, u32 exponent, u32 bits, double seconds) {
  double secondsPerStep = 0;
  for (const double sample : {0.1, seconds}) {
    TrialFactoring job(*context.device, *context.searchers, {{exponent, bits - 1, bits}}, nullptr);
    job.advance(1);  // builds the kernels
    secondsPerStep = measureSecondsPerStep(job, sample, [] {});
    if (job.check({}).verdict != Verdict::verified) {
      throw Error(Status::hardware, "trial factoring of M{} failed its self-test", exponent);
    }
  }
  return gigahertzDaysADay({exponent, bits}, secondsPerStep);
}

}  // namespace nightjar
