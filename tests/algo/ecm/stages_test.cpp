// Both stages modulo one small factor, where many curves are cheap, against a plain ladder.
#include <gtest/gtest.h>

#include "algo/ecm/plan.h"
#include "algo/ecm/stage1.h"
#include "algo/ecm/stage2.h"
#include "engine/gmp_batch_engine.h"
#include "engine/gmp_engine.h"
#include "math/ecm/suyama.h"
#include "math/primes.h"

namespace nightjar {
namespace {

constexpr u32 ecmExponent = 2017;
constexpr u64 ecmFactor = 9338711;
constexpr u64 firstTestSigma = 1000;
constexpr u32 testCurves = 80;

struct PlainPoint {
  u64 x, z;
};

PlainPoint plainMultiple(u64 sigma, PlainPoint p, u64 n) {
  constexpr u64 m = ecmFactor;
  const u64 a24 = low64(SuyamaCurve(sigma).a24(big(m)));
  PlainPoint low{1, 0}, high = p;
  for (u64 bit = std::bit_floor(n); bit != 0; bit /= 2) {
    if ((n & bit) != 0) std::swap(low, high);
    const u64 cross = (low.x * high.x + (m - low.z) * high.z) % m;
    const u64 twist = (low.x * high.z + (m - low.z) * high.x) % m;
    high = {cross * cross % m * p.z % m, twist * twist % m * p.x % m};
    const u64 plus = (low.x + low.z) * (low.x + low.z) % m;
    const u64 minus = (low.x + m - low.z) * (low.x + m - low.z) % m;
    low = {plus * minus % m, (plus + m - minus) * ((minus + a24 * (plus + m - minus)) % m) % m};
    if ((n & bit) != 0) std::swap(low, high);
  }
  return low;
}

GmpBatchEngine smallEngine(u32 registers, u32 lanes) { return {ecmExponent, {registers, lanes}, big(ecmFactor)}; }

EcmBatch afterStage1(u64 b1) {
  EcmBatch batch = EcmBatch::fresh(ecmExponent, firstTestSigma, testCurves);
  GmpBatchEngine engine = smallEngine(EcmStage1::registers, testCurves);
  EcmStage1 stage(engine, batch, b1);
  stage.run(~u32{0});
  stage.fetch();
  EXPECT_EQ(stage.recorder().products(), EcmStage1::countProducts(b1));
  return batch;
}

// With each number of registers in turn, for so many products beyond the babies, through a snapshot each time.
void runStage2(EcmBatch& batch, Bounds bounds, const std::vector<u32>& registers, u64 products) {
  for (std::size_t turn = 0; !batch.isTested(bounds); ++turn) {
    const EcmShape shape = cheapestEcmShape(bounds, registers[turn % registers.size()]);
    GmpBatchEngine engine = smallEngine(shape.registers(), batch.size());
    Legs legs(bounds, shape.pairs());
    EcmStage2 stage(engine, batch, bounds, shape, legs);
    const u64 owed = batch.coverage.owed.size();
    while (!stage.isOver() && batch.coverage.owed.size() == owed) stage.step();
    for (const u64 end = stage.recorder().products() + products; !stage.isOver() && stage.recorder().products() < end;)
      stage.step();
    stage.fetch();
    Snapshot state;
    batch.writeTo(state, 0);
    batch = EcmBatch::readFrom(state, 0);
  }
}

}  // namespace

TEST(EcmStages, Stage2FindsWhatAnyOfItsPrimesDoesWithAnyRegistersAndAcrossResumes) {
  u32 due = 0;
  for (const Bounds bounds : {Bounds{2, 19}, {8, 700}, {150, 4000}}) {
    const EcmBatch start = afterStage1(bounds.b1);
    std::vector<bool> finds(testCurves);
    for (u32 i = 0; i < testCurves; ++i) {
      const PlainPoint q{low64(start.x[i]), low64(start.z[i])};
      forEachPrime(bounds.b1, bounds.b2, [&](u64 prime) {
        if (plainMultiple(firstTestSigma + i, q, prime).z == 0) finds[i] = true;
      });
      if (finds[i] && q.z != 0) ++due;
    }
    for (const auto& [registers, products] : {std::pair<std::vector<u32>, u64>{{EcmShape::fewestRegisters}, 1'000'000},
                                              {{EcmShape::mostRegisters}, 1'000'000},
                                              {{40, 25, 200}, 250}}) {
      EcmBatch batch = start;
      if (bounds.b1 > 100 && registers.front() != EcmShape::fewestRegisters) batch.coverage.openLeg(500);  // of two
      runStage2(batch, bounds, registers, products);
      for (u32 i = 0; i < testCurves; ++i) EXPECT_TRUE(!finds[i] || batch.product[i] == 0) << bounds.b2 << ' ' << i;
      EXPECT_LT(std::ranges::count(batch.product, 0), std::ranges::count(finds, true) + testCurves / 4);
    }
  }
  EXPECT_GE(due, 10U);
}

TEST(EcmPlan, ShortMemoryIsSharedSoThatStage2StaysShort) {
  const EcmOrder order{.exponent = 1277, .bounds = {50'000, 5'000'000}, .curves = 1000};
  for (const u64 residues : {130, 400, 5000, 1'000'000}) {
    GmpEngineSource engines(160 * residues);
    const EcmPlan plan = planEcm(engines, order, {});
    EXPECT_LE(plan.mostLanes * plan.shape.registers(), residues);
    EXPECT_LT(plan.shape.products, nominalStage1Products(order.bounds.b1)) << residues;
  }
}

TEST(EcmStages, AtTheUsualBoundsStage2HasFewerProductsThanStage1) {
  const Bounds bounds{50'000, 5'000'000};
  const u64 stage1 = EcmStage1::countProducts(bounds.b1);
  EXPECT_LT(stage1, 13 * bounds.b1);

  const EcmShape shape = cheapestEcmShape(bounds, 128);
  EcmBatch batch = EcmBatch::fresh(ecmExponent, firstTestSigma, 1);
  batch.coverage.done = bounds.b1;
  GmpBatchEngine engine = smallEngine(shape.registers(), 1);
  Legs legs(bounds, shape.pairs());
  EcmStage2 stage(engine, batch, bounds, shape, legs);
  while (!stage.isOver()) stage.step();
  EXPECT_LT(stage.recorder().products(), stage1 * 2 / 3);
  EXPECT_NEAR(shape.products / static_cast<double>(stage.recorder().products()), 1, 0.05);
}

}  // namespace nightjar
