#include "ibdwt/tune/trial.h"

#include "base/stopwatch.h"
#include "engine/known_answer.h"
#include "ibdwt/plan/capacity.h"

namespace nightjar {
namespace {

// Notes what the driver says of the kernels that are taken from a program.
class WatchedProgram final : public Program {
 public:
  WatchedProgram(std::shared_ptr<Program> program, std::shared_ptr<KernelFacts> worst)
      : program_(std::move(program)), worst_(std::move(worst)) {}

  std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 localBytes) override {
    auto made = program_->kernel(name, groupSize, localBytes);
    worst_->registers = std::max(worst_->registers, made->facts.registers);
    worst_->spillBytes = std::max(worst_->spillBytes, made->facts.spillBytes);
    return made;
  }

 private:
  std::shared_ptr<Program> program_;
  std::shared_ptr<KernelFacts> worst_;
};

TransformKernels watchingSquarings(TransformKernels kernels, const std::shared_ptr<KernelFacts>& worst) {
  const auto watch = [&](std::shared_ptr<Program>& program) {
    if (program) program = std::make_shared<WatchedProgram>(program, worst);
  };
  watch(kernels.columns.first);
  for (PassPrograms& rows : kernels.rows) watch(rows.first);
  std::ranges::for_each(kernels.middles, watch);
  return kernels;
}

}  // namespace

Trial tryRung(const Workbench& bench, const Rung& rung, const std::function<const TransformKernels&()>& kernels,
              u32 exponent, const Needs& needs) {
  bench.device.finish();  // a device that is lost already must not be blamed on this rung
  Trial trial{.unbuilt = true};
  try {
    const auto worst = std::make_shared<KernelFacts>();
    auto engine =
        std::make_unique<GpuEngine>(bench.device, watchingSquarings(kernels(), worst), exponent, needs, rung.fused);
    trial.unbuilt = false;
    if (const std::string text = toText(rung.plan);
        worst->spillBytes > Ladder::mostSpillBytes && !bench.experience->spills.contains(text))
      bench.experience.update([&](Experience& known) { known.spills[text] = worst->spillBytes; });
    const KnownAnswer answer = checkKnownAnswer(*engine, needs);
    if (answer.passed()) return {.engine = std::move(engine), .worst = *worst};
    trial.status = Status::hardware;
    trial.tooShort = answer.tooShort();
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

std::string toRemark(const KernelFacts& facts) {
  if (facts.registers != 0) return fmt::format(" ({} registers, {} bytes spilled)", facts.registers, facts.spillBytes);
  return facts.spillBytes != 0 ? fmt::format(" ({} bytes spilled)", facts.spillBytes) : "";
}

}  // namespace nightjar
