#include "ibdwt/tune/gpu_source.h"

#include <utility>

namespace nightjar {
namespace {

constexpr double secondsThatRepayTuning = 600;
constexpr TuningEffort beforeAJob{.plans = 12, .searchSeconds = 12};
constexpr TuningEffort thorough{.plans = 80, .searchSeconds = 150};

DeviceProfile profileOn(const Workbench& bench) {
  const Capabilities& device = bench.device.capabilities();
  const std::optional<Rates>& rates = bench.experience->rates;
  return rates ? DeviceProfile(device, *rates) : DeviceProfile(device);
}

}  // namespace

GpuEngineSource::GpuEngineSource(const Workbench& bench, const PlanWishes& wishes, RunAlone alone)
    : bench_(bench), device_(profileOn(bench)), ladder_(device_, wishes), alone_(std::move(alone)) {}

Estimate GpuEngineSource::estimate(u32 exponent, const Needs& needs, const Caution& caution) {
  const Rung chosen = rungs(ladder_.demandFor(exponent, needs, caution), needs, caution).front();
  const u64 bytes = GpuEngine::bytes(chosen.plan, needs);
  Needs oneMore = needs;
  ++oneMore.spectra;
  return {.words = chosen.plan.words(),
          .bytes = bytes,
          .bytesPerSpectrum = GpuEngine::bytes(chosen.plan, oneMore) - bytes,
          .availableBytes = bench_.device.availableBytes(),
          .secondsPerSquaring = chosen.seconds};
}

std::unique_ptr<Engine> GpuEngineSource::create(u32 exponent, const Needs& needs, const Caution& caution) {
  Demand demand = ladder_.demandFor(exponent, needs, caution);
  if (!ladder_.requested(demand)) {
    if (ladder_.hasRequest())
      bench_.log("-fft does not suit M{} here, so the length is chosen automatically", exponent);
    tuneIfRepaid(demand, static_cast<double>(needs.operations) * rungs(demand, needs, caution).front().seconds);
  }

  Experience failedNow;  // unlike the file, no other instance can change it, so the descent ends
  Trial trial;
  std::string failure;
  const auto rungsLeft = [&] {
    std::vector<Rung> left = rungs(demand, needs, caution, failure.empty());
    std::erase_if(left, [&](const Rung& rung) { return rung.hasFailed(needs, failedNow); });
    return left;
  };
  for (bool lengthened = false;;) {
    const std::vector<Rung> left = rungsLeft();
    if (left.empty()) throw Error(trial.status, "no plan works for M{}; the last, {}", exponent, failure);
    const Rung& rung = left.front();
    if (!failure.empty()) bench_.log("M{}: {}; next is {}", exponent, failure, toText(rung));
    if (!failure.empty() && bench_.stop.requested()) throw Stopped{};

    trial = build(rung, demand, needs);
    // Its spills may have moved the plan down the ladder. If the others turn out worse, it comes up again.
    if (trial.engine && trial.worst.spillBytes > Ladder::mostSpillBytes &&
        failedNow.spills.emplace(toText(rung.plan), trial.worst.spillBytes).second) {
      if (const std::vector<Rung> now = rungsLeft(); !now.empty() && now.front().plan != rung.plan) {
        failure = fmt::format("{} spills {} bytes a thread", toText(rung.plan), trial.worst.spillBytes);
        trial = {.status = Status::hardware};
        continue;
      }
    }
    if (trial.engine) {
      lastRung_ = toText(rung);
      if (bench_.verbose || rung.plan.type() != NumberType::fp64)
        bench_.log("M{} takes {}{}", exponent, lastRung_, bench_.verbose ? toRemark(trial.worst) : "");
      return std::move(trial.engine);
    }
    failure = fmt::format("{} failed: {}", toText(rung), trial.reason);
    failedNow.failures[Rung{rung.plan, rung.fused && !trial.unbuilt}.name(needs)];
    if (trial.tooShort && !std::exchange(lengthened, true))
      demand = ladder_.demandFor(exponent, needs, {.longerThan = rung.plan.words()});
  }
}

void GpuEngineSource::tune(u32 exponent) {
  const Demand demand = ladder_.demandFor(exponent, {}, {});
  bench_.log("timing plans for M{}, for about three minutes", exponent);
  if (!tunePlans(bench_, ladder_, demand, thorough))
    throw Error(Status::failed, "no plan for M{} could be timed", exponent);
  const Rung chosen = rungs(demand, {}, {}).front();
  const std::optional<double> seconds = bench_.experience->secondsOf(chosen.plan);  // -fft may name another
  bench_.log("M{} will use {}{}", exponent, toText(chosen.plan),
             seconds ? fmt::format(", at {:.1f} us a squaring", 1e6 * *seconds) : "");
}

std::vector<Rung> GpuEngineSource::rungs(const Demand& demand, const Needs& needs, const Caution& caution,
                                         bool required) {
  std::vector<Rung> left = ladder_.rungs(demand, needs, device_.groupsRunOn && !caution.conforming, *bench_.experience,
                                         bench_.device.availableBytes());
  if (left.empty() && required) throw Error(Status::hardware, "every plan for M{} has failed before", demand.exponent);
  return left;
}

void GpuEngineSource::tuneIfRepaid(const Demand& demand, double jobSeconds) {
  const auto isTuned = [&] {
    bench_.experience.reload();
    return ladder_.isTuned(demand, *bench_.experience);
  };
  if (!device_.gpu || jobSeconds <= secondsThatRepayTuning || searched_.contains(demand.exponent) || isTuned()) return;
  alone_([&] {
    if (isTuned()) return;  // by the worker that was waited for
    bench_.log("timing plans for M{} on this device, once", demand.exponent);
    if (!tunePlans(bench_, ladder_, demand, beforeAJob)) searched_.insert(demand.exponent);
  });
}

Trial GpuEngineSource::build(const Rung& rung, const Demand& demand, const Needs& needs) {
  const u64 bytes = GpuEngine::bytes(rung.plan, needs);
  if (const u64 room = bench_.device.availableBytes(); bytes > room) {
    throw Error(Status::memory, "M{} needs {} MiB of device memory and {} MiB are left; see -maxAlloc", demand.exponent,
                ceilDiv(bytes, mebibyte), room / mebibyte);
  }
  std::optional<TransformKernels> kernels;
  const auto compile = [&]() -> const TransformKernels& {
    return kernels.emplace(kernelsFor(bench_.device, rung.plan, demand, needs));
  };
  return tryRung(bench_, rung, compile, demand.exponent, needs);
}

}  // namespace nightjar
