#include "ibdwt/tune/tuner.h"

#include <cmath>
#include <deque>
#include <future>
#include <thread>

#include "base/stopwatch.h"

namespace nightjar {
namespace {

std::vector<RankedPlan> otherLayouts(const RankedPlan& ranked) {
  const Plan& plan = ranked.plan;
  std::vector<RankedPlan> plans;
  const auto vary = [&](auto change) {
    Plan other = plan;
    change(other);
    if (other != plan && isValid(other)) plans.push_back({other, ranked.seconds});
  };
  vary([](Plan& other) { other.columns.whole = !other.columns.whole; });
  vary([](Plan& other) { other.rows.whole = !other.rows.whole; });
  vary([](Plan& other) { other.tilePairs *= 2; });
  vary([](Plan& other) { other.tilePairs /= 2; });
  vary([](Plan& other) { other.joined = !other.joined; });
  if (plan.keep < 16) {
    vary([](Plan& other) { other.keep = std::min(other.keep + other.keep / 2 + 1, 16U); });
    vary([](Plan& other) { other.keep -= other.keep / 3; });
    vary([](Plan& other) { other.keep = 16; });
  }
  return plans;
}

class Search {
 public:
  Search(const Workbench& bench, const Demand& demand)
      : bench_(bench), device_(bench.device.capabilities()), demand_(demand) {}

  // Compiles a few plans ahead on other threads, where the driver can. The first plan is timed whatever it takes.
  void time(std::vector<RankedPlan> plans, double seconds) {
    std::erase_if(plans, [&](const RankedPlan& ranked) {
      const Plan& plan = ranked.plan;
      return found_.secondsOf(plan) || Rung{plan, false}.hasFailed({}, *bench_.experience) || !fits(plan, device_) ||
             GpuEngine::bytes(plan, {}) > bench_.device.availableBytes();
    });
    const Stopwatch watch;
    const std::size_t ahead =
        device_.compilesInParallel ? std::clamp(std::thread::hardware_concurrency() / 2, 1U, 6U) : 1;
    std::deque<std::shared_future<TransformKernels>> building;
    for (std::size_t i = 0; i < plans.size(); ++i, building.pop_front()) {
      if (bench_.stop.requested()) throw Stopped{};
      while (i + building.size() < plans.size() && building.size() < ahead && (watch.seconds() < seconds || !first_))
        building.push_back(startBuild(plans[i + building.size()].plan));
      if (building.empty()) return;
      if (const auto time = timeOne(plans[i].plan, building.front())) {
        found_.addTiming({plans[i].plan, *time});
        if (!first_) first_ = plans[i];
      }
    }
  }

  std::optional<RankedPlan> fastest() const {
    return found_.timed.empty() ? std::nullopt : std::optional(found_.timed.front());
  }

  // Another program on the device spoils the comparison, which would then be trusted for good.
  bool isSteady(double tolerance) {
    const Plan& plan = first_.value().plan;
    const double again = timeOne(plan, startBuild(plan)).value_or(0);
    if (bench_.stop.requested()) throw Stopped{};
    return std::abs(again / found_.secondsOf(plan).value() - 1) <= tolerance;
  }

  void addTo(Experience& known) const {
    for (const RankedPlan& timing : found_.timed) known.addTiming(timing);
    known.slowness = found_.secondsOf(first_.value().plan).value() / first_->seconds;
  }

 private:
  std::shared_future<TransformKernels> startBuild(const Plan& plan) const {
    return std::async(std::launch::async, [this, plan] { return kernelsFor(bench_.device, plan, demand_, {}); });
  }

  // With the fastest carry that works.
  std::optional<double> timeOne(const Plan& plan, const std::shared_future<TransformKernels>& kernels) const {
    for (const bool fused : {true, false}) {
      const Rung rung{plan, fused};
      if ((fused && !device_.groupsRunOn) || rung.hasFailed({}, *bench_.experience)) continue;
      try {
        const Trial trial =
            tryRung(bench_, rung, [&]() -> const TransformKernels& { return kernels.get(); }, demand_.exponent, {});
        if (!trial.engine) {
          bench_.log("{} failed: {}", toText(rung), trial.reason);
          continue;
        }
        const auto seconds = timeSquarings(*trial.engine);
        if (seconds && bench_.verbose)
          bench_.log("{} takes {:.1f} us{}", toText(rung), 1e6 * *seconds, toRemark(trial.worst));
        return seconds;
      } catch (const Error& error) {
        if (error.status() != Status::memory) throw;  // a plan that does not fit is only a loser
      }
    }
    return std::nullopt;
  }

  const Workbench& bench_;
  DeviceProfile device_;
  Demand demand_;
  Experience found_;
  std::optional<RankedPlan> first_;  // that was timed, with the model's time
};

}  // namespace

std::vector<RankedPlan> championsOf(const std::vector<Planner>& planners, const Demand& demand) {
  std::vector<RankedPlan> champions;
  for (const Planner& planner : planners) {
    const std::vector<RankedPlan> all = planner.best(demand, SIZE_MAX);
    for (const bool twoPasses : {true, false}) {
      const auto best =
          std::ranges::find(all, twoPasses, [](const RankedPlan& ranked) { return ranked.plan.middle == 1; });
      if (best != all.end()) champions.push_back(*best);
    }
  }
  std::ranges::stable_sort(champions, {}, &RankedPlan::seconds);
  return champions;
}

bool tunePlans(const Workbench& bench, Ladder& ladder, const Demand& demand, TuningEffort effort) {
  Search search(bench, demand);
  search.time(championsOf(ladder.planners(), demand), INFINITY);

  const Stopwatch watch;
  const NumberType type = search.fastest().value_or(ladder.favourite(demand)).plan.type();
  const Planner& planner = *std::ranges::find(ladder.planners(), type, &Planner::type);
  search.time(planner.best(demand, effort.plans), 0.7 * effort.searchSeconds);
  if (!search.fastest()) return false;
  search.time(otherLayouts(search.fastest().value()), effort.searchSeconds - watch.seconds());

  if (!search.isSteady(effort.tolerance)) {
    bench.log("the device's speed is not steady, so these timings are not used");
    return false;
  }
  bench.experience.update([&](Experience& known) {
    search.addTo(known);
    known.tuned.insert(toText(ladder.favourite(demand).plan));
  });
  return true;
}

}  // namespace nightjar
