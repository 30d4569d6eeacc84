// The engines of a GpuEngineSource that share their launches with those of other jobs.
#include "engine/known_answer.h"
#include "ibdwt/batch/batch_planner.h"
#include "ibdwt/tune/gpu_source.h"

namespace nightjar {
namespace {

// Work that holds more than a test does multiplies too often, and only squarings are shared.
bool mostlySquares(const Needs& needs) { return needs.registers <= 3 && needs.spectra <= 1; }

}  // namespace

std::unique_ptr<Engine> GpuEngineSource::createPooled(u32 exponent, const Needs& needs, const Caution& caution,
                                                      const Company& company) {
  if (company.jobs == 1 || !mostlySquares(needs)) return nullptr;
  const Demand demand = ladder_.demandFor(exponent, needs, caution);
  const Rung alone = rungs(demand, needs, caution).front();
  if (!alone.fused || alone.plan.middle > 1 || LaunchPools::seatsFor(alone.plan.words(), company.jobs, device_) == 1)
    return nullptr;

  const Planner& planner = *std::ranges::find(ladder_.planners(), alone.plan.type(), &Planner::type);
  std::optional<RankedPlan> plan = planBatch(planner, demand, Serving::tests);
  if (!plan) return nullptr;
  if (ladder_.requested(demand)) plan->plan = alone.plan;
  std::unique_ptr<PooledEngine> engine =
      company.pools.join({device_, company.open, company.jobs, demand, needs, *plan, bench_.device.availableBytes()});
  if (!engine) return nullptr;

  try {
    const KnownAnswer answer = checkKnownAnswer(*engine, needs);
    if (answer.tooShort()) return nullptr;
    if (!answer.passed()) throw Error(Status::hardware, "its known-answer test went wrong");
  } catch (const Hung&) {
    throw;
  } catch (const Error& error) {
    if (error.status() == Status::memory) return nullptr;
    bench_.log("M{}: {} failed with shared launches, so jobs will have their own: {}", exponent, toText(engine->plan()),
               error.what());
    company.pools.close();
    return nullptr;
  }
  lastRung_ = toText(engine->plan()) + " with shared launches";
  if (bench_.verbose || engine->plan().type() != NumberType::fp64) bench_.log("M{} takes {}", exponent, lastRung_);
  return engine;
}

}  // namespace nightjar
