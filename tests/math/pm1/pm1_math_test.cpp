#include <gtest/gtest.h>

#include <cmath>

#include "base/error.h"
#include "math/mersenne.h"
#include "math/pm1/bounds.h"
#include "math/pm1/factors.h"
#include "math/pm1/power_smooth.h"

namespace nightjar {

TEST(PowerSmooth, IsTheLeastCommonMultipleAndItsRatiosAreExact) {
  std::vector<mpz_class> multiples{1, 1};
  for (u64 b1 = 2; b1 <= 1100; ++b1) {
    multiples.emplace_back(lcm(multiples.back(), big(b1)));
    ASSERT_EQ(powerSmooth(b1), multiples[b1]) << b1;
    for (const u64 from : {b1, b1 - 1, b1 / 3 + 1}) {
      ASSERT_EQ(powerSmoothRatio(from, b1) * multiples[from], multiples[b1]) << from << " to " << b1;
    }
  }
}

TEST(Dickman, HasThePublishedValues) {
  EXPECT_EQ(dickman(-0.1), 0);
  EXPECT_EQ(dickman(0.9), 1);
  EXPECT_NEAR(dickman(2), 1 - std::log(2), 1e-6);
  EXPECT_NEAR(dickman(3), 0.048608, 1e-6);
  EXPECT_NEAR(dickman(5), 0.000355, 1e-6);
  EXPECT_NEAR(dickman(10) / 2.77017e-11, 1, 1e-3);
}

TEST(FactorChance, AgreesWithTheCalculatorOfGpuowl) {
  struct Row {
    u32 exponent;
    double tfBits;
    Bounds bounds;
    double stage1, both;
  };
  for (const Row& row : {Row{20'000'000, 68, {100'000, 3'000'000}, 1.203, 3.578},
                         Row{50'000'000, 73, {500'000, 15'000'000}, 1.624, 4.196},
                         Row{100'000'000, 76, {1'000'000, 30'000'000}, 1.717, 4.252},
                         Row{140'000'000, 77, {1'000'000, 1'000'000'000}, 1.612, 6.806},
                         Row{298'000'000, 80, {2'400'000, 55'200'000}, 1.840, 4.133},
                         Row{999'000'000, 86, {5'000'000, 200'000'000}, 1.545, 3.828}}) {
    EXPECT_NEAR(100 * factorChance(row.exponent, row.tfBits, {row.bounds.b1, row.bounds.b1}), row.stage1, 0.02);
    EXPECT_NEAR(100 * factorChance(row.exponent, row.tfBits, row.bounds), row.both, 0.02);
  }
}

namespace {

double oneSquaringAPrime(Bounds bounds) { return static_cast<double>(bounds.b2 - bounds.b1) / std::log(bounds.b2); }

}  // namespace

TEST(ChooseBounds, SavesAsMuchAsTheBestOfAGrid) {
  const BoundsWanted wanted{.exponent = 140'000'000, .tfBits = 77, .testsSaved = 1.3};
  const auto saving = [&](Bounds bounds) {
    return factorChance(wanted.exponent, 77, bounds) * 1.3 * wanted.exponent - 1.4427 * static_cast<double>(bounds.b1) -
           (1 - factorChance(wanted.exponent, 77, {bounds.b1, bounds.b1})) * oneSquaringAPrime(bounds);
  };
  const double chosen = saving(chooseBounds(wanted, oneSquaringAPrime));
  for (u64 b1 = 100'000; b1 < 4'000'000; b1 += b1 / 3) {
    for (u64 b2 = b1; b2 < 200 * b1; b2 += b2 / 3) EXPECT_GT(chosen, 0.999 * saving({b1, b2}));
  }
}

TEST(ChooseBounds, KeepsWhatIsGiven) {
  const auto choose = [](std::optional<u64> b1, std::optional<u64> b2, std::optional<u64> ratio) {
    return chooseBounds({100'000'007, 76, 1, b1, b2, ratio}, oneSquaringAPrime);
  };
  EXPECT_EQ(choose(1234, 56789, 5), (Bounds{1234, 56789}));
  EXPECT_EQ(choose(1234, {}, 5), (Bounds{1234, 6170}));
  EXPECT_EQ(choose(1234, 1000, {}), (Bounds{1234, 1234}));
  EXPECT_EQ(choose({}, 5000, {}), (Bounds{5000, 5000}));
  const Bounds byRatio = choose({}, {}, 20);
  EXPECT_EQ(byRatio.b2, 20 * byRatio.b1);
}

TEST(NewFactors, SplitsByTheStageAndPrimeThatFindsEach) {
  using List = std::vector<mpz_class>;
  EXPECT_EQ(newFactors(mpz_class("161863546149347181679"), 169241, {}, {23, 3083}),
            (List{9124120793_mpz, 17740180103_mpz}));
  EXPECT_EQ(newFactors(mpz_class("14318834792423752462428247"), 100787711, {}, {23, 2707}),
            (List{2182658669417_mpz, 6560272108991_mpz}));
  EXPECT_EQ(newFactors(1, 169241, {}, {23, 3083}), List{});
}

TEST(NewFactors, SplitsWhatTheBoundsDoNotExplain) {
  EXPECT_EQ(newFactors(mersenne(67), 67, {}, {2, 2}), (std::vector<mpz_class>{193707721, 761838257287_mpz}));
}

TEST(NewFactors, SplitsAWholeNumberAndNeverReportsIt) {
  for (const u32 exponent : {3U, 7U, 11U, 13U, 23U, 29U, 31U, 37U, 43U, 47U, 53U, 59U, 61U, 71U, 73U, 79U, 113U}) {
    mpz_class product = 1;
    for (const mpz_class& factor : newFactors(mersenne(exponent), exponent, {}, {1000, 100'000})) {
      EXPECT_NE(mpz_probab_prime_p(factor.get_mpz_t(), 25), 0) << factor;
      product *= factor;
    }
    const bool prime = mpz_probab_prime_p(mersenne(exponent).get_mpz_t(), 25) != 0;
    EXPECT_EQ(product, prime ? 1 : mersenne(exponent)) << exponent;
  }
  EXPECT_THROW(newFactors(mersenne(10007), 10007, {}, {1000, 1000}), Error);
}

TEST(NewFactors, LeavesOutKnownFactorsAndRefusesFalseOnes) {
  const std::vector<mpz_class> known{233 * 2089};
  EXPECT_EQ(newFactors(233 * 1103, 29, known, {100, 100}), std::vector<mpz_class>{1103});
  EXPECT_TRUE(newFactors(233, 29, known, {100, 100}).empty());
  EXPECT_THROW(newFactors(59, 29, {}, {100, 100}), Error);
}

}  // namespace nightjar
