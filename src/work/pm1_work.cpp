#include "work/pm1_work.h"

#include <algorithm>
#include <cmath>

#include "algo/pm1/stage1.h"
#include "engine/fit_memory.h"
#include "math/mersenne.h"
#include "math/pm1/factors.h"
#include "work/import.h"
#include "work/pm1_plan.h"

namespace nightjar {
namespace {

using Factors = std::vector<mpz_class>;

// GMP on one server core.
double gcdSeconds(u32 exponent) { return 33 * std::pow(exponent / 140e6, 1.17); }

// A check of a large residue can cost more than all of a short phase, which has little to lose anyway.
u64 firstCheckOfPhase(double expectedSeconds) { return expectedSeconds < 60 ? 0 : 1000; }

// Under a limit on memory this fails at once, where GMP would work for minutes first. Nothing is touched or kept.
void requireMemoryForExponent(u32 exponent, u64 fromB1, u64 toB1) {
  constexpr double bytesPerUnitOfB1 = 0.9;  // the exponent has 1.44 bits, and its last product takes five times that
  const auto bytes = static_cast<u64>(bytesPerUnitOfB1 * static_cast<double>(toB1 - fromB1));
  void* const volatile room = ::operator new(bytes, std::nothrow);
  const bool fits = room != nullptr;
  ::operator delete(room);
  if (fits) return;
  throw Error(Status::memory, "stage 1 of M{} with B1={} needs {} MiB of the computer's memory, which it cannot have",
              exponent, toB1, ceilDiv(bytes, mebibyte));
}

// `known` is all that a later run can build on.
Outcome pm1Outcome(Log& log, const Task& task, const Pm1Files& files, const Pm1Kept& known, Pm1Result result) {
  const bool found = !result.factors.empty();
  for (const mpz_class& factor : result.factors) log("{} has the factor {}", task.exponent, factor.get_str());
  if (!found) log("{} P-1 found no {}factor", task.exponent, task.knownFactors.empty() ? "" : "new ");

  // A job for stage 1 alone leaves another job's stage 2 to be finished, unless a factor has ended the search.
  Outcome outcome;
  if (found) {
    outcome.leftovers = joined(files.leftovers(known.b1, true), files.keptFiles(known.b1));
  } else if (files.keep(known)) {
    outcome.leftovers = files.leftovers(known.b1, result.b2 > result.b1);
  }
  if (!found && !task.isPm1()) outcome.rest = task.afterPm1();
  result.knownFactors = task.knownFactors;
  outcome.results.push_back({task.exponent, known.words, std::move(result)});
  return outcome;
}

class Pm1Run {
 public:
  Pm1Run(const Context& context, const Task& task)
      : context_(context),
        task_(task),
        exponent_(task.exponent),
        files_(context.pm1Files(exponent_)),
        planner_(stage2Planner(context, exponent_, {})),
        bounds_(settleBounds(context, task, files_, *planner_)) {}

  PendingOutcome run(AfterStage1Factor after) {
    noteForeignPm1(context_, exponent_);
    std::optional<Pm1Kept> earlier = files_.kept(bounds_.b1);
    const bool hasStage1 = earlier && earlier->b1 == bounds_.b1;
    prepareStage2(hasStage1 ? earlier->b2 : bounds_.b1);
    if (hasStage1) {
      context_.log("{} P1 B1={}, B2={}; stage 1 is kept from an earlier run", exponent_, bounds_.b1, bounds_.b2);
      kept_ = std::make_shared<Pm1Kept>(std::move(*earlier));
    } else {
      runStage1(std::move(earlier));
    }
    if (!stage2_) {
      const mpz_class found = bounds_.b2 > bounds_.b1 ? kept_->found : 1;
      stage2_ = std::make_shared<Snapshot>(stage2Start(kept_->x, exponent_, coverage_.done, found));
    }
    if (plan_) {
      // The last GCD holds the factors of stage 1 too, so one of their own is only worth it if it can save time.
      if (after == AfterStage1Factor::stop && stage2Seconds() > std::max(5.0, gcdSeconds(exponent_))) beginEarlyGcd();
      runStage2();
      if (!stage2_)
        return PendingOutcome(
            pm1Outcome(context_.log, task_, files_, *kept_, {bounds_.b1, bounds_.b1, earlyGcd_.get()}));
    }
    return lastGcd();
  }

 private:
  // Finds where stage 2 stands and plans the rest, before any time is spent on stage 1.
  void prepareStage2(u64 keptB2) {
    coverage_.done = bounds_.b1;
    if (bounds_.b2 <= bounds_.b1) return;
    coverage_.done = std::max(keptB2, std::min(task_.b2Start.value_or(0), bounds_.b2));
    if (coverage_.done > keptB2) skippedTo_ = coverage_.done;
    store2_ = files_.checkpoints(bounds_.b1, skippedTo_ != 0 ? fmt::format("stage2-from-{}", skippedTo_) : "stage2");
    if ((stage2_ = store2_->newest())) coverage_ = coverageOf(*stage2_);
    if (coverage_.done >= bounds_.b2) return;
    if (!stage2_ && coverage_.done > bounds_.b1)
      context_.log("{} P2 is already done up to {}", exponent_, coverage_.done);
    plan(coverage_);
  }

  void plan(const Coverage& coverage) {
    plan_ = requirePlan(context_, exponent_, *planner_, coverage, bounds_.b2);
    logPlan(context_.log, exponent_, *plan_, coverage, bounds_.b2, planner_->secondsPerSquaring());
  }

  double stage2Seconds() { return plan_->cost * planner_->secondsPerSquaring(); }

  void runStage1(std::optional<Pm1Kept> earlier) {
    // A bit of an extension costs a sixth more, which a much smaller B1 does not repay.
    Phase phase{.exponent = exponent_, .tag = "P1", .store = files_.checkpoints(bounds_.b1, "stage1")};
    if (earlier && (20 * earlier->b1 < bounds_.b1 || !phase.store->files().empty())) earlier.reset();
    requireMemoryForExponent(exponent_, earlier ? earlier->b1 : 0, bounds_.b1);

    auto pending =
        context_.runner.background().run([exponent = exponent_, from = earlier ? earlier->b1 : 0, to = bounds_.b1] {
          return from != 0 ? extensionPower(from, to) : stage1Power(exponent, to);
        });
    context_.runner.await(pending);
    Power power = pending.get();
    power.block = context_.options.block != 0 ? context_.options.block : rarelyCheckedBlock(power.steps);
    if (earlier) context_.log("{} extends its stage 1 from B1={}", exponent_, earlier->b1);
    context_.log("{} P1 B1={}, B2={}; {} bits", exponent_, bounds_.b1, bounds_.b2, power.steps);

    Needs needs = CheckedPower::needs(power.steps);
    phase.engine = context_.engineFor(exponent_, needs);
    phase.job = [&](Engine* engine, const Snapshot* from) {
      return std::make_unique<CheckedPower>(*engine, power, from);
    };
    if (earlier) {
      phase.store = files_.checkpoints(bounds_.b1, fmt::format("from-{}", earlier->b1));
      phase.engine = [&](const Caution& caution) { return extensionEngine(power.steps, caution, needs); };
      phase.job = [&](Engine* engine, const Snapshot* from) {
        return std::make_unique<Stage1Extension>(*engine, needs, earlier->x, power, from);
      };
    }
    phase.firstCheck = firstCheckOfPhase(static_cast<double>(power.steps) * planner_->secondsPerSquaring());
    phase.iterations = true;
    const PhaseEnd end = context_.runner.run(phase);
    caution_ = end.caution;
    kept_ = std::make_shared<Pm1Kept>(
        Pm1Kept{.b1 = bounds_.b1, .b2 = bounds_.b1, .x = end.state->value("residue"), .words = end.state->words});
    context_.runner.disk().post([files = files_, kept = kept_] { files.keep(*kept); });
  }

  // Halves the table of powers until it fits.
  std::unique_ptr<Engine> extensionEngine(u64 steps, const Caution& caution, Needs& needs) {
    u64 spare = Stage1Extension::mostOddPowers;
    needs = Stage1Extension::needs(steps, spare);
    return createFitting(context_.engines, exponent_, needs, caution, [&](const Error&) -> std::optional<Needs> {
      if (spare == 1) return std::nullopt;
      return needs = Stage1Extension::needs(steps, spare /= 2);
    });
  }

  void beginEarlyGcd() {
    earlyGcd_ = context_.runner.background().run([task = task_, kept = kept_] {
      const mpz_class divisor = gcd(kept->x - 1, mersenne(task.exponent));
      return newFactors(divisor, task.exponent, task.knownFactors, {kept->b1, kept->b1});
    });
  }

  bool stage1HasFactor() {
    if (!earlyGcd_.valid() || !isReady(earlyGcd_)) return false;
    if (!earlyGcd_.get().empty()) return true;
    context_.log("{} P1 found no factor", exponent_);
    earlyGcd_ = {};
    return false;
  }

  // Leaves `stage2_` null if a factor from stage 1 cut it short.
  void runStage2() {
    if (stage2_->finished) {  // for a smaller B2
      auto reopened = std::make_shared<Snapshot>(*stage2_);
      reopened->finished = false;
      store2_->save(*reopened);
    }
    const SharedSnapshot start = stage2_;
    const Phase phase{
        .exponent = exponent_,
        .describe =
            [this](const Pace& pace) {
              const auto [done, total] = pace.progress;
              return fmt::format("P2 {}/{}: {:.2f}%, {:.0f} us a {}", done, total,
                                 100.0 * static_cast<double>(done) / static_cast<double>(total),
                                 1e6 * pace.secondsPerStep,
                                 std::holds_alternative<PolyShape>(plan_->shape) ? "block" : "product");
            },
        .store = store2_,
        .engine = [this](const Caution& caution) { return stage2Engine(caution); },
        .job =
            [&](Engine* engine, const Snapshot* from) {
              return plan_->start(*engine, kept_->x, bounds_.b2, from != nullptr ? *from : *start);
            },
        .caution = caution_,
        .firstCheck = firstCheckOfPhase(stage2Seconds()),
        .cancelled = [this] { return stage1HasFactor(); },
    };
    stage2_ = context_.runner.run(phase).state;
  }

  // A longer transform, or an allocation that fails, leads to a smaller plan.
  std::unique_ptr<Engine> stage2Engine(const Caution& caution) {
    if (std::exchange(plannedLongerThan_, caution.longerThan) != caution.longerThan) {
      planner_.emplace(stage2Planner(context_, exponent_, caution));
      replan();
    }
    return createFitting(context_.engines, exponent_, plan_->needs, caution, [&](const Error& error) {
      context_.log("{} P2 needs a smaller plan: {}", exponent_, error.what());
      planner_->shrinkBelow(*plan_);
      replan();
      return plan_->needs;
    });
  }

  void replan() {
    context_.runner.throwIfStopped();
    plan(coverage_);
  }

  // Once the GCD is known, it stands in for all of stage 2's product in any later run.
  PendingOutcome lastGcd() {
    context_.runner.disk().drain();
    const Bounds covered{kept_->b1, coverageOf(*stage2_).done};
    auto pending = context_.runner.background().run([task = task_, state = stage2_, covered] {
      const mpz_class divisor = gcd(state->value("product"), mersenne(task.exponent));
      return std::pair(divisor, newFactors(divisor, task.exponent, task.knownFactors, covered));
    });
    const Pm1Result result{.b1 = covered.b1, .b2 = covered.b2, .b2Start = skippedTo_};
    return {pending.share(), [&log = context_.log, task = task_, files = files_, kept = kept_,
                              result](const std::pair<mpz_class, Factors>& found) {
              Pm1Kept known = *kept;
              if (result.b2 > known.b2 && result.b2Start == 0)
                std::tie(known.b2, known.found) = std::pair(result.b2, found.first);
              Pm1Result whole = result;
              whole.factors = found.second;
              return pm1Outcome(log, task, files, known, std::move(whole));
            }};
  }

  const Context& context_;
  const Task& task_;
  u32 exponent_;
  Pm1Files files_;
  std::optional<Stage2Planner> planner_;
  Bounds bounds_;
  Caution caution_;

  std::shared_ptr<const Pm1Kept> kept_;  // stage 1's result
  std::shared_future<Factors> earlyGcd_;

  Coverage coverage_;  // when this run began
  u64 skippedTo_ = 0;  // if not 0, the work line's word is taken that the primes up to here were tested elsewhere
  std::shared_ptr<CheckpointStore> store2_;
  SharedSnapshot stage2_;
  std::optional<Stage2Plan> plan_;  // empty if nothing is left of stage 2
  u32 plannedLongerThan_ = 0;
};

}  // namespace

PendingOutcome runPm1(const Context& context, const Task& task, AfterStage1Factor after) {
  return Pm1Run(context, task).run(after);
}

}  // namespace nightjar
