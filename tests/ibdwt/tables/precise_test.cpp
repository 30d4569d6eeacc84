#include "ibdwt/tables/precise.h"

#include <gtest/gtest.h>

#include <numbers>

namespace nightjar {
namespace {

// IEEE 754 has square roots correctly rounded, so these values owe nothing to a mathematical library.
template <class Real>
void expectCorrectlyRounded() {
  const Real rootOfHalf = std::sqrt(Real{0.5});
  EXPECT_EQ(complexRoot(1, 8).x.to<Real>(), rootOfHalf);
  EXPECT_EQ(complexRoot(3 << 20, 8 << 20).y.to<Real>(), -rootOfHalf);
  EXPECT_EQ(complexRoot(5, 12).x.to<Real>(), -std::sqrt(Real{0.75}));
  EXPECT_EQ(complexRoot(11, 12).y.to<Real>(), Real{0.5});
  EXPECT_EQ(complexRoot(1, 10).x.to<Real>(), std::numbers::phi_v<Real> / 2);
  EXPECT_EQ(complexRoot(7, 28).x.to<Real>(), 0);
  EXPECT_EQ(powerOfTwo(Precise::ratio(1, 2)).to<Real>(), std::sqrt(Real{2}));
  EXPECT_EQ(Precise(3).inverse().to<Real>(), Real{1} / 3);
}

TEST(Precise, RootsAndWeightsAreCorrectlyRounded) {
  expectCorrectlyRounded<float>();
  expectCorrectlyRounded<double>();
}

// 2^20 factors multiply the error by as much, and it must still be far below a double's.
TEST(Precise, AHighPowerOfARootOrAWeightClosesExactly) {
  PreciseComplex root = complexRoot(1, 3 << 20);
  Precise weight = powerOfTwo(Precise::ratio(1, 1 << 20));
  for (int i = 0; i < 20; ++i) {
    root = root * root;
    weight = weight * weight;
  }
  EXPECT_LT(std::abs((root.x + Precise::ratio(1, 2)).to<double>()), 0x1p-70);
  EXPECT_LT(std::abs((weight - 2).to<double>()), 0x1p-70);
}

}  // namespace
}  // namespace nightjar
