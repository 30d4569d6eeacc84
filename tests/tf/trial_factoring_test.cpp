#include "tf/trial_factoring.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>

#include "math/mersenne.h"
#include "support/devices/wrapped_device.h"

namespace nightjar {
namespace {

using Factors = std::vector<mpz_class>;

Factors bruteForce(u32 exponent, u32 bits) {
  Factors factors;
  for (mpz_class q = 2 * exponent + 1; q >> bits == 0; q += 2 * exponent) {
    mpz_class power = 2;
    mpz_powm_ui(power.get_mpz_t(), power.get_mpz_t(), exponent, q.get_mpz_t());
    if (power == 1 && isPrime(low64(q))) factors.push_back(q);
  }
  return factors;
}

// Can lose the launches or damage what is read.
struct UnreliableDevice final : WrappedDevice {
  void read(std::span<std::byte> to, const Memory& from) override {
    WrappedDevice::read(to, from);
    if (damagedByte) to[*std::exchange(damagedByte, std::nullopt)] ^= std::byte{1};
  }
  void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    if (!dead) WrappedDevice::enqueue(kernel, groups, arguments);
  }

  std::unique_ptr<Program> compile(const Source& source) override {
    ++(source.prelude.find("UNROLLED 1") != std::string::npos ? unrolledBuilds : generalBuilds);
    return WrappedDevice::compile(source);
  }

  std::atomic<int> generalBuilds = 0, unrolledBuilds = 0;
  bool dead = false;
  std::optional<std::size_t> damagedByte;
};

class TrialFactoringTest : public testing::Test {
 protected:
  TrialFactoring job(const FactorRange& range) { return {device, searchers, {range}, nullptr}; }

  static Factors factorsAfter(TrialFactoring job, u64 steps = 1000) {
    job.advance(steps);
    const Check check = job.check({});
    EXPECT_EQ(check.verdict, Verdict::verified);
    return TrialFactoring::factors(check.state, {{100043, 0, 1}});
  }

  UnreliableDevice device;
  int timingsAlone = 0;
  SearcherPool searchers{[this](const auto& timing) {
    timing();
    ++timingsAlone;
  }};
};

TEST_F(TrialFactoringTest, WholeRangesEqualABruteForce) {
  EXPECT_EQ(bruteForce(100043, 26), Factors({200087, 9604129, 47420383}));
  EXPECT_EQ(bruteForce(100049, 34), Factors({6078777143_mpz}));
  EXPECT_EQ(bruteForce(100069, 34), Factors());
  // M1031 has the factor 2063, which is a sieving prime at higher levels, and M6287 has two in one word of the sieve.
  for (const auto& [exponent, bits] :
       std::map<u32, u32>{{100043, 26}, {100049, 34}, {100069, 34}, {1031, 30}, {6287, 26}}) {
    EXPECT_EQ(factorsAfter(job({exponent, 0, bits})), bruteForce(exponent, bits)) << exponent;
  }
  EXPECT_EQ(device.generalBuilds, 1);
  EXPECT_EQ(device.unrolledBuilds, 0);
}

TEST_F(TrialFactoringTest, ALongLevelGetsAKernelOfItsOwn) {
  EXPECT_EQ(factorsAfter(job({136279841, 76, 77}), 1), Factors());
  EXPECT_EQ(device.unrolledBuilds, 1);
  EXPECT_EQ(timingsAlone, 1) << "a neighbour must not decide between the two arithmetics";
}

TEST_F(TrialFactoringTest, SplitsACompositeFactor) {
  const u64 k = u64{9604129} * 47420383 / 2 / 100043;
  const Level level(100043, 49);
  Snapshot before{.counters = {{"factors", 0}}};
  const auto holdsK = [&](Stretch s) { return (k - s.first) % 12 == 0 && k >= s.first && k < s.first + 12 * s.count; };
  while (!holdsK(level.stretch(before.position, 1))) ++before.position;
  EXPECT_EQ(factorsAfter({device, searchers, {{100043, 48, 49}}, &before}, 1), Factors({9604129, 47420383}));
}

TEST_F(TrialFactoringTest, ADeviceThatFindsNothingFailsTheSelfTestAtTheStartAndAtEachCheck) {
  TrialFactoring later = job({100043, 0, 26});
  later.advance(2);
  device.dead = true;
  later.advance(1000);
  EXPECT_EQ(later.check({}).verdict, Verdict::corrupt);

  TrialFactoring atOnce = job({100043, 0, 26});
  atOnce.advance(1);
  EXPECT_EQ(atOnce.progress().total, 0);
  device.dead = false;
  EXPECT_EQ(atOnce.check({}).verdict, Verdict::corrupt);
}

TEST_F(TrialFactoringTest, AFalseFactorOrCountIsNeverKept) {
  for (const std::size_t byte : {0U, 3U}) {
    TrialFactoring faulty = job({100043, 30, 32});
    faulty.advance(1);
    device.damagedByte = byte;
    faulty.advance(1000);
    EXPECT_EQ(faulty.check({}).verdict, Verdict::corrupt) << byte;
  }
}

}  // namespace
}  // namespace nightjar
