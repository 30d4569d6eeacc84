#include "work/bench.h"

#include <algorithm>
#include <cmath>

#include "algo/prp.h"
#include "base/stopwatch.h"
#include "run/check_schedule.h"

namespace nightjar {

// Slices grow fourfold, so the waits between them weigh little.
double measureSecondsPerStep(Job& job, double seconds, const std::function<void()>& wait) {
  wait();
  const u64 first = job.progress().done;
  const Stopwatch watch;
  for (u64 steps = 1; job.progress().done < job.progress().total; steps *= 4) {
    const double elapsed = watch.seconds();
    if (elapsed > 0.9 * seconds) break;
    if (const u64 done = job.progress().done - first; done > 0) {
      steps = std::min(steps, 1 + static_cast<u64>((seconds / elapsed - 1) * static_cast<double>(done)));
    }
    job.advance(steps);
    wait();
  }
  return watch.seconds() / static_cast<double>(std::max<u64>(job.progress().done - first, 1));
}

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

}  // namespace nightjar
