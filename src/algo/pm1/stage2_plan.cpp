#include "algo/pm1/stage2_plan.h"

#include <algorithm>
#include <cmath>

#include "math/pm1/wheel.h"

namespace nightjar {
namespace {

// Costs, in squarings at the job's own transform length.
constexpr double productCost = 1.35;
constexpr double stepCost = 5;          // two multiplications and two transforms, turning between registers
constexpr double roundCost = 700;       // seeding two walks and checking them
constexpr double spectrumCost = 10;     // allocation and checksums
constexpr double blockCost = 5.7;       // of the polynomial method, without its share of the filter
constexpr double inputCost = 0.079;     // of the filter, times the cube root of the number of inputs
constexpr double startCost = 800;       // making and testing the engine, and the last check
constexpr double polyStartCost = 3000;  // more kernels to load, and powers

constexpr u32 mostOffsets = 8192;

u32 mostPolyOffsets() { return (longestCorrelation - PolyShape::leastBatch) / 2; }

// From the largest down, each D that has so much fewer offsets than the last one taken.
std::vector<u32> goodWheels(u32 mostHalfTotient, u32 fewerByPercent) {
  std::vector<u32> wheels;
  for (u32 d = largestWheel; d >= 6; d -= 6) {
    if (!isWheel(d) || halfTotient(d) > mostHalfTotient) continue;
    if (!wheels.empty() && 100 * halfTotient(d) >= (100 - fewerByPercent) * halfTotient(wheels.back())) continue;
    wheels.push_back(d);
  }
  return wheels;
}

u32 aQuarterLess(u32 count) { return count - std::max(count / 4, 1U); }

// Of the numbers in (done, b2], those that pairs still have to test.
double untestedShare(const Coverage& coverage, u64 b2) {
  auto tested = static_cast<double>(coverage.swept.to - coverage.swept.from);
  if (coverage.inLeg()) {
    tested += static_cast<double>(coverage.owed.to() - coverage.done) -
              static_cast<double>(coverage.owed.size()) * (std::log(coverage.owed.to()) - 1);
  }
  return std::clamp(1 - tested / static_cast<double>(b2 - coverage.done), 0.01, 1.0);
}

// GMP has no fast filter, only a multiplication for each tap.
double filterCost(double n, double outputs, bool transforms) {
  const double inputs = 2 * n + outputs;
  if (!transforms) return outputs * (2 * n + 1);
  return inputCost * inputs * std::cbrt(inputs);
}

double polyCost(const PolyShape& shape, u64 blocks, bool transforms) {
  const double n = halfTotient(shape.d);
  const auto batches = static_cast<double>(ceilDiv(blocks, shape.batch));
  const double tree = 0.3 * shape.d + 8 * n + n * std::log2(n) * 2.5 + 2 * filterCost(n / 2, n, transforms);
  const double taps = 8 * n;
  const double firstWindow = 2 * n * 3.5;
  const double tests = std::min(batches, 2.0) * (0.6 * shape.d + 7 * n);
  return polyStartCost + tree + taps + firstWindow + tests + spectrumCost * (3 * n + shape.batch) +
         batches * filterCost(n, shape.batch, transforms) + static_cast<double>(blocks) * blockCost;
}

void keepCheaper(std::optional<Stage2Plan>& best, Stage2Plan plan) {
  plan.needs.operations = static_cast<u64>(plan.cost);
  if (!best || plan.cost < best->cost) best = plan;
}

}  // namespace

std::unique_ptr<Job> Stage2Plan::start(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from) const {
  if (const auto* poly = std::get_if<PolyShape>(&shape))
    return std::make_unique<PolyStage2>(engine, x, b2, from, *poly);
  return std::make_unique<PairedStage2>(engine, x, b2, from, std::get<PairedShape>(shape));
}

std::optional<std::string> Stage2Wishes::problem() const {
  if (d == 0) return std::nullopt;
  if (!isWheel(d)) {
    return fmt::format("is not an even number from 4 to {} with no prime factor above {}", largestWheel,
                       largestWheelPrime);
  }
  if (paired || halfTotient(d) <= mostPolyOffsets()) return std::nullopt;
  return fmt::format("has {} residues, and the polynomial method takes at most {}", halfTotient(d), mostPolyOffsets());
}

Stage2Planner::Stage2Planner(EngineSource& engines, u32 exponent, Stage2Wishes wishes, Caution caution)
    : engines_(engines), exponent_(exponent), caution_(caution), extend_(wishes.d != largestWheel) {
  if (wishes.d == 0) {
    if (wishes.paired) pairedWheels_ = goodWheels(mostOffsets, 15);
    if (wishes.poly) polyWheels_ = goodWheels(mostPolyOffsets(), 0);
    return;
  }
  if (const auto problem = wishes.problem()) throw Error(Status::usage, "D={} {}", wishes.d, *problem);
  if (wishes.paired) pairedWheels_ = {wishes.d};
  if (wishes.poly && halfTotient(wishes.d) <= mostPolyOffsets()) polyWheels_ = {wishes.d};
}

std::optional<Stage2Plan> Stage2Planner::best(const Coverage& coverage, u64 b2) {
  std::optional<Stage2Plan> best;
  offerPaired(coverage, b2, best);
  if (!best || best->cost > polyStartCost) offerPoly(coverage, b2, best);
  return best;
}

Estimate Stage2Planner::smallest() {
  const Needs needs = pairedWheels_.empty() ? PolyStage2::needs({polyWheels_.back(), PolyShape::leastBatch})
                                            : PairedStage2::needs({.buffers = 1});
  return engines_.estimate(exponent_, needs, caution_);
}

void Stage2Planner::shrinkBelow(const Stage2Plan& failed) { mostSpectra_ = aQuarterLess(failed.needs.spectra); }

Stage2Planner::Room Stage2Planner::room(Needs needs) {
  needs.spectra = 0;
  const auto [entry, isNew] = rooms_.try_emplace({needs.registers, needs.headroomBits});
  if (isNew) {
    try {
      const Estimate bare = engines_.estimate(exponent_, needs, caution_);
      const u64 spectra = (bare.availableBytes - std::min(bare.bytes, bare.availableBytes)) / bare.bytesPerSpectrum;
      entry->second = {static_cast<u32>(std::min<u64>(spectra, mostOffsets)), bare.secondsPerSquaring, bare.words != 0};
    } catch (const Error&) {
      if (needs.headroomBits == 0) throw;  // otherwise there is merely no transform with that much to spare
    }
  }
  Room left = entry->second;
  left.spectra = std::min(left.spectra, mostSpectra_);
  return left;
}

void Stage2Planner::offerPaired(const Coverage& coverage, u64 b2, std::optional<Stage2Plan>& best) {
  const u32 spectra = room(PairedStage2::needs({})).spectra;
  if (spectra <= Stage2::sharedSpectra) return;
  const u32 most = spectra - Stage2::sharedSpectra;
  const double share = untestedShare(coverage, b2);
  const auto offer = [&](const PairedShape& shape) {
    const PairedWork work = estimatePairs(coverage.done, b2, shape);
    const double sweeps = share * (productCost * work.products + stepCost * work.steps + roundCost * work.rounds);
    keepCheaper(best, {shape, PairedStage2::needs(shape), startCost + sweeps + spectrumCost * shape.buffers});
  };
  for (const u32 d : pairedWheels_) {
    const u32 least = halfTotient(d);
    for (u32 buffers = std::min(most, least); buffers > 0; buffers = aQuarterLess(buffers)) {
      offer({d, least, static_cast<u32>(ceilDiv(least, ceilDiv(least, buffers)))});
    }
    if (!extend_) continue;
    for (u32 buffers = most; buffers > least; buffers = aQuarterLess(buffers)) offer({d, buffers, buffers});
    const auto fewestRounds = static_cast<u32>(ceilDiv(least, most));
    for (const u32 more : {0U, 1U, 2U, 3U, 5U, 8U}) {
      if (const u32 offsets = (fewestRounds + more) * most; offsets <= mostOffsets) offer({d, offsets, most});
    }
  }
}

void Stage2Planner::offerPoly(const Coverage& coverage, u64 b2, std::optional<Stage2Plan>& best) {
  const Coverage sweeps{.done = coverage.done, .swept = coverage.swept, .sweptTimes = coverage.sweptTimes};
  for (const u32 d : polyWheels_) {
    const Needs bare = PolyStage2::needs({d, 0});
    const Room left = room(bare);
    if (left.spectra < bare.spectra + PolyShape::leastBatch) continue;
    const u64 blocks = std::max<u64>(countBlocks(sweeps, b2, d), PolyShape::leastBatch);
    const u32 most = std::min(left.spectra - bare.spectra, longestCorrelation - bare.correlation);
    for (u32 batch = most; batch >= PolyShape::leastBatch; batch = aQuarterLess(batch)) {
      const u64 evenBatch = ceilDiv(blocks, ceilDiv(blocks, batch));
      const PolyShape shape{d, static_cast<u32>(evenBatch)};
      const double cost = polyCost(shape, blocks, left.transforms) * left.seconds / secondsPerSquaring();
      keepCheaper(best, {shape, PolyStage2::needs(shape), cost});
    }
  }
}

}  // namespace nightjar
