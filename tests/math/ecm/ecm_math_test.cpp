#include <gtest/gtest.h>

#include <cmath>

#include "math/ecm/costs.h"
#include "math/ecm/prac.h"
#include "math/ecm/suyama.h"
#include "math/mersenne.h"
#include "math/primes.h"

namespace nightjar {

// On integers in place of points, where the sign is lost too.
TEST(Prac, EverySumHasItsDifferenceAndTheChainEndsAtThePrime) {
  const auto sum = [](i64 p, i64 q, i64 difference) {
    EXPECT_TRUE(difference == std::abs(p - q) || difference == p + q);
    return difference == p + q ? std::abs(p - q) : p + q;
  };
  const auto follow = [&](u64 prime) {
    i64 a = 2, b = 1, c = 1;
    forEachPracStep(prime, shortestPracChain(prime).start, [&](PracStep step) {
      if (step == PracStep::swap) std::swap(a, b);
      if (step == PracStep::subtract) c = std::exchange(b, sum(a, b, c));
      if (step == PracStep::halveDifference) b = sum(a, b, c);
      if (step == PracStep::halveD) c = sum(a, c, b);
      if (step == PracStep::halveDifference || step == PracStep::halveD) a *= 2;
      if (step == PracStep::halveE) c = sum(c, std::exchange(b, 2 * b), a);
    });
    EXPECT_EQ(sum(a, b, c), prime);
  };
  forEachPrime(2, 20'000, follow);
  forEachPrime(3'999'990'000, 4'000'000'000, follow);
}

TEST(Suyama, TheCurveIsRightModuloAllThatItsDenominatorLeaves) {
  for (const u64 sigma : {6, 23, 23 * 89, 1'000'003}) {
    const SuyamaCurve curve(sigma);
    const mpz_class difference = curve.v - curve.u;
    const mpz_class error = curve.a24(mersenne(11)) * 16 * curve.x() * curve.v -
                            difference * difference * difference * (3 * curve.u + curve.v);
    for (const u32 factor : {23U, 89U}) EXPECT_TRUE(error % factor == 0 || curve.u * curve.v % factor == 0) << sigma;
  }
}

// The expected numbers are what GMP-ECM 7.0.5 prints under -v -power 1.
TEST(EcmCosts, TheCurvesForALevelAreCloseToGmpEcms) {
  EXPECT_NEAR(curvesToCover(35, {250'000, 25'000'000}) / 7965, 1, 0.05);
  EXPECT_NEAR(curvesToCover(40, {3'000'000, 300'000'000}) / 4858, 1, 0.05);
  EXPECT_EQ(digitLevel(50'000), 25);
  EXPECT_EQ(digitLevel(44'000'000), 50);
}

TEST(EcmCosts, EveryShapeFitsItsRegistersAndMoreAreNeverWorse) {
  for (const Bounds bounds : {Bounds{2, 23}, {1000, 1001}, {50'000, 5'000'000}, {4'000'000'000, 10'000'000'000'000}}) {
    double products = INFINITY;
    for (const u32 registers : {EcmShape::fewestRegisters, 40U, 128U, EcmShape::mostRegisters}) {
      const EcmShape shape = cheapestEcmShape(bounds, registers);
      EXPECT_LE(shape.registers(), registers);
      EXPECT_LE(shape.products, std::exchange(products, shape.products));
    }
  }
}

}  // namespace nightjar
