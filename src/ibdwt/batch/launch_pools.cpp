#include "ibdwt/batch/launch_pools.h"

namespace nightjar {
namespace {

constexpr u64 poolWordsPerUnit = 9000;
constexpr double secondsQueued = 0.1;

// Up to here a launch takes much the same time whatever its length.
constexpr u32 fewWordsPerUnit = 256;

bool suits(const LaunchPool::Setting& pool, const LaunchPool::Setting& own, const LaunchPools::Applicant& job) {
  const u32 longest = std::max(own.plan.words() / 8 * 9, fewWordsPerUnit * job.device.units);
  return pool.driver == own.driver && pool.seats == own.seats && pool.plan.words() <= longest &&
         job.demand.isMetBy(pool.plan) &&
         pool.carry == carryShape(pool.plan, job.demand.exponent, job.demand.headroomBits);
}

}  // namespace

// A second pool fills the gaps between the launches of the first. Jobs so large that two fill a pool gain nothing.
u32 LaunchPools::seatsFor(u32 words, u32 jobs, const DeviceProfile& device) {
  const u64 room = poolWordsPerUnit * device.units / words;
  if (room < 3 || jobs < 4) return 1;
  return static_cast<u32>(std::min({room, ceilDiv(jobs, 2), u64{Batch::mostEntries}}));
}

std::unique_ptr<PooledEngine> LaunchPools::join(const Applicant& applicant) {
  const Plan& plan = applicant.plan.plan;
  const Demand& demand = applicant.demand;
  LaunchPool::Setting own{.driver = applicant.device.driver,
                          .plan = plan,
                          .carry = carryShape(plan, demand.exponent, demand.headroomBits).value(),
                          .seats = seatsFor(plan.words(), applicant.jobs, applicant.device),
                          .mostQueued = static_cast<u64>(
                              std::clamp(secondsQueued / applicant.jobs / applicant.plan.seconds, 64.0, 8192.0))};

  const std::scoped_lock lock(mutex_);
  closed_ = closed_ || std::ranges::any_of(pools_, &LaunchPool::hasFailed);
  if (closed_ || own.seats == 1) return nullptr;

  // The job's part of a pool is its engine and one more array, with their tables.
  const auto fits = [&](const Plan& shared) {
    return GpuEngine::bytes(shared, applicant.needs) + GpuEngine::bytes(shared, {.registers = 0}) <=
           applicant.availableBytes;
  };
  std::shared_ptr<LaunchPool> best;
  for (const auto& pool : pools_) {
    if (pool->setting().plan == plan) own.building = pool->setting().building;
    const u32 taken = pool->seatsTaken();
    if (taken < own.seats && suits(pool->setting(), own, applicant) && fits(pool->setting().plan) &&
        (!best || taken > best->seatsTaken()))
      best = pool;
  }
  if (!best) {
    if (!fits(plan)) return nullptr;
    std::erase_if(pools_, [](const auto& pool) { return pool->seatsTaken() == 0; });
    best = pools_.emplace_back(std::make_shared<LaunchPool>(own, applicant.open));
  }
  return std::make_unique<PooledEngine>(best, demand.exponent, applicant.needs);
}

void LaunchPools::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

}  // namespace nightjar
