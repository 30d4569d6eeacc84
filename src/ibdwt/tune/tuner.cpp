#include "ibdwt/tune/tuner.h"

#include <cmath>
#include <deque>
#include <future>
#include <thread>

#include "base/error.h"
#include "base/log.h"
#include "base/stopwatch.h"
#include "engine/known_answer.h"
#include "ibdwt/gpu/gpu_engine.h"
#include "ibdwt/plan/capacity.h"

namespace nightjar {
namespace {

std::optional<double> timeSquarings(Device& device, const TransformKernels& kernels, u32 exponent) {
  const Needs needs;
  GpuEngine engine(device, kernels, exponent, needs, device.capabilities().gpu);
  if (!checkKnownAnswer(engine, needs).passed()) return std::nullopt;
  for (u64 count = 4;; count *= 2) {
    const Stopwatch watch;
    engine.square(Reg{0}, count);
    if (!engine.health().sound()) return std::nullopt;
    if (watch.seconds() > 0.1) return watch.seconds() / static_cast<double>(count);
  }
}

std::vector<Plan> otherLayouts(const Plan& plan) {
  std::vector<Plan> plans;
  const auto vary = [&](auto change) {
    Plan other = plan;
    change(other);
    if (other != plan && isValid(other)) plans.push_back(other);
  };
  vary([](Plan& other) { other.columns.whole = !other.columns.whole; });
  vary([](Plan& other) { other.rows.whole = !other.rows.whole; });
  vary([](Plan& other) { other.tilePairs *= 2; });
  vary([](Plan& other) { other.tilePairs /= 2; });
  if (plan.keep < 16) {
    vary([](Plan& other) { other.keep += other.keep / 2 + 1; });
    vary([](Plan& other) { other.keep = 16; });
  }
  return plans;
}

TransformKernels kernelsToTime(Device& device, const Plan& plan, const Demand& demand) {
  return {device, plan, carryShape(plan, demand.exponent, demand.headroomBits).value(), false};
}

// Compiles a few plans ahead on other threads.
void timePlans(Device& device, std::vector<Plan> plans, const Demand& demand, double seconds, Timings& timings,
               const Stop& stop) {
  std::erase_if(plans, [&](const Plan& plan) {
    return timings.secondsOf(plan) || !fits(plan, DeviceProfile(device.capabilities())) ||
           GpuEngine::bytes(plan, {}) > device.availableBytes();
  });
  const Stopwatch watch;
  const std::size_t ahead = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 6U);
  std::deque<std::future<TransformKernels>> building;
  for (auto next = plans.begin(); watch.seconds() < seconds && !stop.requested(); building.pop_front()) {
    for (; next != plans.end() && building.size() < ahead; ++next) {
      building.push_back(
          std::async(std::launch::async, [&, plan = *next] { return kernelsToTime(device, plan, demand); }));
    }
    if (building.empty()) return;
    try {
      const TransformKernels kernels = building.front().get();
      if (const auto time = timeSquarings(device, kernels, demand.exponent)) timings.add({kernels.plan, *time});
    } catch (const Error& error) {
      if (error.status() == Status::hardware) throw;  // a plan that does not build or fit is only a loser
    }
  }
}

}  // namespace

NumberType fasterType(Device& device, const Plan& favourite, const Plan& rival, const Demand& demand, Timings& timings,
                      const Stop& stop) {
  Timings both({}, device.capabilities());
  timePlans(device, {favourite, rival}, demand, INFINITY, both, stop);
  if (both.fastestFirst().empty() || both.fastestFirst().front().plan == favourite) return favourite.type();
  if (const auto seconds = both.secondsOf(favourite)) timings.add({favourite, *seconds});
  return rival.type();
}

void tunePlans(Device& device, const Planner& planner, const Demand& demand, TuningEffort effort, Timings& timings,
               Log& log, const Stop& stop) {
  const Stopwatch watch;
  const Timings before = timings;
  const std::vector<RankedPlan> shortlist = planner.best(demand, effort.plans);
  std::vector<Plan> plans;
  std::ranges::transform(shortlist, std::back_inserter(plans), &RankedPlan::plan);
  timePlans(device, plans, demand, 0.7 * effort.seconds, timings, stop);

  const auto& timed = timings.fastestFirst();
  const auto fastest = std::ranges::find_if(timed, [&](const RankedPlan& ranked) {
    return ranked.plan.type() == planner.type() && demand.isMetBy(ranked.plan);
  });
  if (fastest == timed.end()) return;
  timePlans(device, otherLayouts(fastest->plan), demand, effort.seconds - watch.seconds(), timings, stop);

  // Another program on the device spoils the comparison, which would then be trusted for good.
  const RankedPlan& reference = shortlist.front();
  const auto seconds = timings.secondsOf(reference.plan);
  if (!seconds) return;
  const auto again = timeSquarings(device, kernelsToTime(device, reference.plan, demand), demand.exponent);
  if (std::abs(again.value_or(0) / *seconds - 1) > effort.tolerance) {
    log("the device's speed is not steady, so these timings are not used");
    timings = before;
    return;
  }
  timings.setSlowness(*seconds / reference.seconds);
  timings.save(log);
}

}  // namespace nightjar
