// When a card's jobs share their launches, and what they do if that fails.
#include "ibdwt/tune/pretended_card.h"

namespace nightjar {
namespace {

using testing::HasSubstr;
using testing::Not;

// The plan is that of the tests of ibdwt/batch, so that the driver may have its kernels already.
class SharedLaunches : public PretendedCard {
 protected:
  const CardOptions options{.wishes = {.fft = "c2x3.1.4r0w-m1-r4.5.2r0w-t1k16", .others = false}};
};

TEST_F(SharedLaunches, AreForFourOrMoreJobsThatOnlySquareAndHaveNotStalled) {
  Card card = start({realRoute()}, options);
  const auto rungOf = [&](u32 jobs, const Needs& needs, const Caution& caution = {}) {
    card.share(jobs);
    card.create(smallExponent, needs, caution);
    return card.lastRung();
  };
  EXPECT_THAT(rungOf(4, {}), HasSubstr("shared launches"));
  expectSquaresRightly(card);
  EXPECT_THAT(rungOf(3, {}), Not(HasSubstr("shared")));
  EXPECT_THAT(rungOf(4, {.spectra = 2}), Not(HasSubstr("shared")));
  EXPECT_THAT(rungOf(4, {}, {.conforming = true}), Not(HasSubstr("shared")));
}

TEST_F(SharedLaunches, ThatComputeWronglyAreGivenUpOnceForAllJobs) {
  const Route route = realRoute([](TamperedDevice& device) {
    device.onLaunch = [](const std::string& kernel, u32& groups, auto) { groups -= kernel == "squareSums" ? 1 : 0; };
  });
  Card first = start({route}, options);
  Card second = start({route}, options);
  for (Card* card : {&first, &second}) {
    card->share(8);
    expectSquaresRightly(*card);
  }
  EXPECT_EQ(log.count("failed with shared launches"), 1);
}

}  // namespace
}  // namespace nightjar
