#include "ibdwt/tune/ladder.h"

#include <cmath>

#include "ibdwt/gpu/gpu_engine.h"

namespace nightjar {
namespace {

constexpr std::size_t bestPlansOfAType = 2;

constexpr double fftStep = 1.06;           // of -fft +N
constexpr double escapeStep = 1.02;        // cuts the round-off by more than a third
constexpr double mostBitsOverLimit = 0.3;  // that -fft may ask for; beyond it the first squarings would fail

}  // namespace

std::string Rung::name(const Needs& needs) const {
  return toText(plan) + (fused ? " fused" : "") + (needs.correlation != 0 ? " correlating" : "");
}

bool Rung::hasFailed(const Needs& needs, const Experience& known) const {
  const auto failed = [&](const Rung& rung) {
    return known.failures.contains(rung.name(needs)) || known.failures.contains(rung.name({}));
  };
  return failed(*this) || failed({plan, false});
}

Ladder::Ladder(const DeviceProfile& device, const PlanWishes& wishes) : device_(device), choice_(parseFft(wishes.fft)) {
  for (const NumberType type : numberTypes) {
    if (type == NumberType::fp64 ? wishes.fp64 && device.fp64 : wishes.others) planners_.emplace_back(device, type);
  }
  if (choice_.plan && !fits(*choice_.plan, device))
    throw Error(Status::usage, "-fft {} needs larger work-groups than {} has", wishes.fft, device.name);
}

Demand Ladder::demandFor(u32 exponent, const Needs& needs, const Caution& caution) {
  if (planners_.empty())
    throw Error(Status::noDevice, "{} has no double precision (FP64); leave out -engine fp64", device_.name);
  Demand demand{exponent, needs.headroomBits};
  const double usual = choice_.longer > 0 ? favourite(demand).plan.words() : 0;
  demand.minWords =
      static_cast<u32>(std::max(caution.longerThan * escapeStep, usual * std::pow(fftStep, choice_.longer)));
  return demand;
}

RankedPlan Ladder::favourite(const Demand& demand) { return modelled(demand).front(); }

std::optional<RankedPlan> Ladder::requested(const Demand& demand) {
  if (!hasRequest()) return std::nullopt;
  std::optional<RankedPlan> best;
  for (const Planner& planner : planners_) {
    // A plan names its number type. A length does not decide between FP64 and the others.
    if (choice_.plan ? planner.type() != choice_.plan->type()
                     : (planner.type() == NumberType::fp64) != (favourite(demand).plan.type() == NumberType::fp64))
      continue;
    auto ranked = planner.ofLength(choice_.plan ? choice_.plan->words() : choice_.words);
    if (!ranked) continue;
    if (choice_.plan) ranked->plan = *choice_.plan;
    const u32 words = ranked->plan.words();
    const double spareBits = demand.spareBits(words, planner.type());
    if (words < demand.minWords || spareBits < -mostBitsOverLimit || !demand.carriesFit(ranked->plan)) continue;
    if (!best || ranked->seconds < best->seconds) best = ranked;
  }
  return best;
}

std::vector<Rung> Ladder::rungs(const Demand& demand, const Needs& needs, bool mayFuse, const Experience& known,
                                u64 roomBytes) {
  std::vector<Rung> rungs;
  const auto add = [&](const std::vector<RankedPlan>& plans, bool evenIfFailed) {
    for (const bool fused : {true, false}) {
      for (const auto& [plan, seconds] : plans) {
        const Rung rung{plan, fused, seconds};
        if ((mayFuse || !fused) && (evenIfFailed || !rung.hasFailed(needs, known))) rungs.push_back(rung);
      }
    }
  };
  if (const auto asked = requested(demand))
    add({{asked->plan, asked->seconds * known.slowness}}, choice_.plan.has_value());

  const auto spillsOf = [&](const RankedPlan& ranked) {
    const auto found = known.spills.find(toText(ranked.plan));
    return found == known.spills.end() || known.secondsOf(ranked.plan) ? 0 : found->second;
  };
  for (std::vector<RankedPlan> left = inOrder(demand, needs, known, roomBytes); !left.empty();) {
    const NumberType type = left.front().plan.type();
    std::vector<RankedPlan> own;
    const auto take = [&](const RankedPlan& ranked) {
      if (std::ranges::count(own, ranked.plan, &RankedPlan::plan) == 0) own.push_back(ranked);
    };
    for (const RankedPlan& ranked : left) {
      if (ranked.plan.type() == type && own.size() < bestPlansOfAType) take(ranked);
    }
    if (!known.failures.empty() || !known.spills.empty()) {  // only then is it worth the planning
      for (const auto& [plan, seconds] : modest(demand, type)) take({plan, seconds * known.slowness});
    }
    std::ranges::stable_sort(own, {}, spillsOf);
    add(own, false);
    std::erase_if(left, [&](const RankedPlan& ranked) { return ranked.plan.type() == type; });
  }
  return rungs;
}

// The best few of each number type by the model, the best of all first.
const std::vector<RankedPlan>& Ladder::modelled(const Demand& demand) {
  const std::tuple key{demand.exponent, demand.headroomBits, demand.minWords};
  if (!modelled_.contains(key)) {
    std::vector<RankedPlan> best;
    for (const Planner& planner : planners_)
      std::ranges::copy(planner.best(demand, bestPlansOfAType), std::back_inserter(best));
    if (best.empty())
      throw Error(Status::memory, "{} has no transform long enough for M{}", device_.name, demand.exponent);
    std::ranges::stable_sort(best, {}, &RankedPlan::seconds);
    if (modelled_.size() > 1000) modelled_.clear();
    modelled_[key] = best;
  }
  return modelled_[key];
}

// Timings count only after a search for this demand: those of another would all be of needlessly long plans.
std::vector<RankedPlan> Ladder::inOrder(const Demand& demand, const Needs& needs, const Experience& known,
                                        u64 roomBytes) {
  std::vector<RankedPlan> plans;
  if (isTuned(demand, known)) {
    const u64 room = std::max(roomBytes, GpuEngine::bytes(favourite(demand).plan, needs));
    std::ranges::copy_if(known.timed, std::back_inserter(plans), [&](const RankedPlan& timed) {
      return std::ranges::count(planners_, timed.plan.type(), &Planner::type) != 0 && demand.isMetBy(timed.plan) &&
             GpuEngine::bytes(timed.plan, needs) <= room;
    });
  }
  for (const auto& [plan, seconds] : modelled(demand)) plans.push_back({plan, seconds * known.slowness});
  return plans;
}

// The best plan, if any, within the limits that every GPU driver meets.
std::vector<RankedPlan> Ladder::modest(const Demand& demand, NumberType type) {
  DeviceProfile plain = device_;
  plain.maxGroupSize = std::min(plain.maxGroupSize, 256U);
  plain.localBytes = std::min(plain.localBytes, 32U << 10);
  plain.longArguments = false;
  return modestPlanners_.try_emplace(type, plain, type).first->second.best(demand, 1);
}

}  // namespace nightjar
