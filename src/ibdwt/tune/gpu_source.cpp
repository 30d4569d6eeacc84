#include "ibdwt/tune/gpu_source.h"

#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "base/stopwatch.h"
#include "engine/known_answer.h"
#include "ibdwt/gpu/gpu_engine.h"
#include "ibdwt/plan/capacity.h"

namespace nightjar {
namespace {

constexpr TuningEffort firstUse{.plans = 12, .seconds = 16};
constexpr TuningEffort thorough{.plans = 80, .seconds = 180};
constexpr double secondsThatRepayTuning = 600;

constexpr double fftStep = 1.06;           // of -fft +N
constexpr double escapeStep = 1.02;        // cuts the round-off by more than a third
constexpr double mostBitsOverLimit = 0.3;  // that -fft may ask for; beyond it the first squarings would fail

u64 mebibytes(u64 bytes) { return ceilDiv(bytes, mebibyte); }

}  // namespace

GpuEngineSource::GpuEngineSource(Device& device, const GpuOptions& options, Log& log, const Stop& stop)
    : device_(device),
      log(log),
      stop_(stop),
      alone_(options.alone),
      choice_(parseFft(options.fft)),
      timings_(options.tuningFile, device.capabilities()) {
  for (const NumberType type : numberTypes) {
    if (isExact(type) ? options.exact : options.fp64 && device.capabilities().fp64)
      planners_.emplace_back(DeviceProfile(device.capabilities()), type);
  }
  if (choice_.plan && !fits(*choice_.plan, DeviceProfile(device.capabilities()))) {
    throw Error(Status::usage, "-fft {} needs larger work-groups than {} has", options.fft, device.capabilities().name);
  }
}

Estimate GpuEngineSource::estimate(u32 exponent, const Needs& needs, const Caution& caution) {
  if (exponent < smallestExponent) return gmp_.estimate(exponent, needs, caution);
  const RankedPlan chosen = choose(demandFor(exponent, needs, caution), needs);
  const u64 bytes = GpuEngine::bytes(chosen.plan, needs);
  Needs oneMore = needs;
  ++oneMore.spectra;
  return {.words = chosen.plan.words(),
          .bytes = bytes,
          .bytesPerSpectrum = GpuEngine::bytes(chosen.plan, oneMore) - bytes,
          .availableBytes = device_.availableBytes(),
          .secondsPerSquaring = chosen.seconds};
}

std::unique_ptr<Engine> GpuEngineSource::create(u32 exponent, const Needs& needs, const Caution& caution) {
  if (exponent < smallestExponent) return gmp_.create(exponent, needs, caution);
  const Capabilities& device = device_.capabilities();
  Demand demand = demandFor(exponent, needs, caution);
  if (!requested(demand)) {
    if (choice_.words != 0 || choice_.plan)
      log("-fft does not suit M{} here, so the length is chosen automatically", exponent);
    const double seconds = static_cast<double>(needs.operations) * choose(demand, needs).seconds;
    if (device.gpu && seconds > secondsThatRepayTuning && !timings_.secondsOf(modelled(demand).plan)) {
      log("timing plans for M{} on this device, once, for up to 20 s", exponent);
      alone_([&] { tuneFor(demand, firstUse, device.nvidiaArchitecture == 0); });  // NVIDIA's FP64 rates are known
    }
  }

  // A CPU thread may be put to sleep while another waits for its carries, so CPUs take the conforming path.
  const bool fused = device.gpu && !caution.conforming;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Plan plan = choose(demand, needs).plan;
    if (isExact(plan.type())) log("M{} takes the integer transform {}", exponent, toText(plan));
    try {
      if (auto engine = build(plan, demand, needs, fused)) return engine;
    } catch (const Error& error) {
      if (error.status() != Status::kernelBuild || !isExact(plan.type()) || !giveUpIntegers()) throw;
      log("{}; FP64 is used instead", error.what());
      return create(exponent, needs, caution);
    }
    if (auto engine = fused ? build(plan, demand, needs, false) : nullptr) return engine;
    demand = demandFor(exponent, needs, {.longerThan = plan.words()});
  }
  throw Error(Status::hardware, "{} gives wrong answers for M{}: suspect the driver, the clocks or the card",
              device.name, exponent);
}

void GpuEngineSource::tune(u32 exponent) {
  if (exponent < smallestExponent) return log("M{} runs on GMP, which needs no tuning", exponent);
  const Demand demand = demandFor(exponent, {}, {});
  log("timing plans for M{}, for up to {} s", exponent, thorough.seconds);
  tuneFor(demand, thorough, true);
  const RankedPlan chosen = choose(demand, {});
  log("M{} will use {}, at {:.1f} us a squaring", exponent, toText(chosen.plan), 1e6 * chosen.seconds);
}

Demand GpuEngineSource::demandFor(u32 exponent, const Needs& needs, const Caution& caution) {
  if (planners_.empty()) {
    throw Error(Status::noDevice, "{} has no double precision (FP64); leave out -engine fp64",
                device_.capabilities().name);
  }
  Demand demand{exponent, needs.headroomBits};
  const double usual = choice_.longer > 0 ? modelled(demand).plan.words() : 0;
  demand.minWords =
      static_cast<u32>(std::max(caution.longerThan * escapeStep, usual * std::pow(fftStep, choice_.longer)));
  return demand;
}

std::optional<RankedPlan> GpuEngineSource::requested(const Demand& demand) {
  if (choice_.words == 0 && !choice_.plan) return std::nullopt;
  std::optional<RankedPlan> best;
  for (const Planner& planner : planners_) {
    // A plan names its number type. A length does not decide between FP64 and integers.
    if (choice_.plan ? planner.type() != choice_.plan->type()
                     : isExact(planner.type()) != isExact(modelled(demand).plan.type()))
      continue;
    auto ranked = planner.ofLength(choice_.plan ? choice_.plan->words() : choice_.words);
    if (!ranked) continue;
    if (choice_.plan) ranked->plan = *choice_.plan;
    const u32 words = ranked->plan.words();
    const double spareBits = demand.spareBits(words, planner.type());
    if (words < demand.minWords || spareBits < -mostBitsOverLimit || !demand.carriesFit(ranked->plan)) continue;
    ranked->seconds *= timings_.slowness();
    if (!best || ranked->seconds < best->seconds) best = ranked;
  }
  return best;
}

// The best plan of each number type by the model, the best of them first.
const std::vector<RankedPlan>& GpuEngineSource::candidates(const Demand& demand) {
  const std::tuple key{demand.exponent, demand.headroomBits, demand.minWords};
  if (!candidates_.contains(key)) {
    std::vector<RankedPlan> best;
    for (const Planner& planner : planners_) std::ranges::copy(planner.best(demand, 1), std::back_inserter(best));
    if (best.empty())
      throw Error(Status::memory, "{} has no transform long enough for M{}", device_.capabilities().name,
                  demand.exponent);
    std::ranges::stable_sort(best, {}, &RankedPlan::seconds);
    if (candidates_.size() > 1000) candidates_.clear();
    candidates_[key] = best;
  }
  return candidates_[key];
}

RankedPlan GpuEngineSource::modelled(const Demand& demand) { return candidates(demand).front(); }

// The model's favourite may first meet the best plan of the other kind. The type of the faster one gets the search.
void GpuEngineSource::tuneFor(const Demand& demand, TuningEffort effort, bool compareKinds) {
  const Stopwatch watch;
  const std::vector<RankedPlan> all = candidates(demand);
  NumberType type = all.front().plan.type();
  const auto rival =
      std::ranges::find_if(all, [&](const RankedPlan& other) { return isExact(other.plan.type()) != isExact(type); });
  if (compareKinds && rival != all.end())
    type = fasterType(device_, all.front().plan, rival->plan, demand, timings_, stop_);
  effort.seconds -= watch.seconds();
  tunePlans(device_, *plannerOf(type), demand, effort, timings_, log, stop_);
}

// Returns whether there is FP64 to turn to, and the user has not asked otherwise.
bool GpuEngineSource::giveUpIntegers() {
  if (choice_.plan || plannerOf(NumberType::fp64) == nullptr) return false;
  std::erase_if(planners_, [](const Planner& planner) { return isExact(planner.type()); });
  candidates_.clear();
  return true;
}

const Planner* GpuEngineSource::plannerOf(NumberType type) const {
  const auto found = std::ranges::find(planners_, type, &Planner::type);
  return found == planners_.end() ? nullptr : &*found;
}

RankedPlan GpuEngineSource::choose(const Demand& demand, const Needs& needs) {
  if (const auto ranked = requested(demand)) return *ranked;
  const RankedPlan first = modelled(demand);
  if (!timings_.secondsOf(first.plan)) return {first.plan, first.seconds * timings_.slowness()};

  const u64 room = std::max(device_.availableBytes(), GpuEngine::bytes(first.plan, needs));
  return *std::ranges::find_if(timings_.fastestFirst(), [&](const RankedPlan& timed) {
    return plannerOf(timed.plan.type()) != nullptr && demand.isMetBy(timed.plan) &&
           GpuEngine::bytes(timed.plan, needs) <= room;
  });
}

// Null if the kernels fail their test.
std::unique_ptr<Engine> GpuEngineSource::build(const Plan& plan, const Demand& demand, const Needs& needs, bool fused) {
  if (const u64 bytes = GpuEngine::bytes(plan, needs); bytes > device_.availableBytes()) {
    throw Error(Status::memory, "M{} needs {} MiB of device memory and {} MiB are left; see -maxAlloc", demand.exponent,
                mebibytes(bytes), device_.availableBytes() / mebibyte);
  }
  const TransformKernels kernels(device_, plan, carryShape(plan, demand.exponent, demand.headroomBits).value(),
                                 needs.spectra > 0);
  auto engine = std::make_unique<GpuEngine>(device_, kernels, demand.exponent, needs, fused);
  const KnownAnswer answer = checkKnownAnswer(*engine, needs);
  if (answer.passed()) return engine;
  log("the {} kernels of {} failed their test for M{}: {} answer, round-off {:.2f}", fused ? "fused" : "conforming",
      toText(plan), demand.exponent, answer.right ? "right" : "wrong", answer.health.roundoff);
  return nullptr;
}

}  // namespace nightjar
