#include "ibdwt/tune/trial.h"

#include "base/stopwatch.h"
#include "engine/known_answer.h"
#include "ibdwt/plan/capacity.h"

namespace nightjar {

Trial tryRung(const Workbench& bench, const Rung& rung, const std::function<const TransformKernels&()>& kernels,
              u32 exponent, const Needs& needs) {
  bench.device.finish();  // a device that is lost already must not be blamed on this rung
  Trial trial{.unbuilt = true};
  try {
    auto engine = std::make_unique<GpuEngine>(bench.device, kernels(), exponent, needs, rung.fused);
    trial.unbuilt = false;
    const KnownAnswer answer = checkKnownAnswer(*engine, needs);
    if (answer.passed()) return {.engine = std::move(engine)};
    trial.status = Status::hardware;
    trial.tooShort = answer.right && !answer.health.stalled;
    trial.reason = trial.tooShort          ? fmt::format("its round-off is {:.2f}", answer.health.roundoff)
                   : answer.health.stalled ? "a carry never arrived"
                                           : "it gives wrong answers";
  } catch (const Error& error) {
    if (error.status() != Status::kernelBuild && error.status() != Status::hardware) throw;
    trial.status = error.status();
    trial.reason = error.what();
  }
  const Rung blamed{rung.plan, rung.fused && !trial.unbuilt};
  if (!trial.tooShort)
    bench.experience.update([&](Experience& known) { known.failures[blamed.name(needs)] = trial.reason; });
  bench.device.finish();
  return trial;
}

TransformKernels kernelsFor(Device& device, const Plan& plan, const Demand& demand, const Needs& needs) {
  return {device, plan, carryShape(plan, demand.exponent, demand.headroomBits).value(), needs.spectra > 0};
}

std::optional<double> timeSquarings(Engine& engine) {
  for (u64 count = 4;; count *= 2) {
    const Stopwatch watch;
    engine.square(Reg{0}, count);
    if (!engine.health().sound()) return std::nullopt;
    if (watch.seconds() > 0.1) return watch.seconds() / static_cast<double>(count);
  }
}

std::string toText(const Rung& rung) {
  return fmt::format("{} with the {} carry", toText(rung.plan), rung.fused ? "fused" : "conforming");
}

}  // namespace nightjar
