// The kernels on candidates of every size. Factors of chosen sizes are planted: the target is GMP's power for them.
#include "tf/searcher.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/devices/wrapped_device.h"

namespace nightjar {
namespace {

// With segments so small that a short stretch has several, and primes of every kind.
struct SmallSearcher {
  explicit SmallSearcher(Arithmetic arithmetic, bool unrolled = false)
      : method{arithmetic, 64, 320, 1 << 16, 0, unrolled, true}, searcher(*device, method) {}

  // Goes from k by `stride` to a prime candidate whose power can be a target.
  u64 nextPlant(const Level& level, u64 k, i64 stride) const {
    for (;; k += static_cast<u64>(stride)) {
      const mpz_class q = level.candidate(k);
      if (mpz_probab_prime_p(q.get_mpz_t(), 5) != 0 && 4 * method.power(level, q) < q) return k;
    }
  }

  bool finds(const Level& level, Stretch stretch, u64 k) {
    searcher.search(level, stretch, method.power(level, level.candidate(k)));
    return searcher.collect().value() == std::vector{k};
  }

  std::unique_ptr<Device> device = openDevice({});
  TfMethod method;
  Searcher searcher;
};

constexpr u32 largestExponent = 4294967291;  // nearly every squaring also doubles

void expectEdgesFound(Arithmetic arithmetic, std::initializer_list<u32> levels, bool unrolled = false) {
  SmallSearcher small(arithmetic, unrolled);
  for (const u32 bits : levels) {
    const Level level(largestExponent, bits);
    const u64 stride = level.modulus();
    u64 low = level.stretch(0, 1).first;
    const Stretch lastClass = level.stretch(level.steps() - level.stepsPerClass(), level.stepsPerClass());
    u64 high = lastClass.first + (lastClass.count - 1) * stride;
    for (u64 count = small.method.segmentBits() - 3; count < small.method.segmentBits() + 4; ++count) {
      low = small.nextPlant(level, low, level.modulus());
      high = small.nextPlant(level, high, -i64{level.modulus()});
      const u64 start = high - (count - 1) * stride;
      EXPECT_TRUE(small.finds(level, {low, 1}, low)) << bits << " bits, k = " << low;
      EXPECT_TRUE(small.finds(level, {start, count}, high)) << bits << " bits, k = " << high;
      EXPECT_FALSE(small.finds(level, {start, count - 1}, high)) << bits << " bits, k = " << high;
      low += stride;
      high -= stride;
    }
  }
}

TEST(Searcher, FindsFactorsAtTheEdgesOnIntegers) { expectEdgesFound(Arithmetic::integer, {60, 64, 65, 87, 88, 95}); }

TEST(Searcher, FindsFactorsAtTheEdgesWithFp64) {
  expectEdgesFound(Arithmetic::mixed, {61, 64, 65, 71, 77, 78, 82, 94});
}

// Between them these exponents have every pattern of four bits, and every number of squarings left over.
TEST(Searcher, FindsFactorsOfAnyExponentFourSquaringsAtATime) {
  SmallSearcher small(Arithmetic::mixed);
  for (mpz_class exponent = 100'003; exponent < largestExponent;) {
    const Level level(low32(exponent), 61 + low32(exponent) % 17);
    const u64 k = small.nextPlant(level, level.stretch(0, 1).first, level.modulus());
    EXPECT_TRUE(small.finds(level, {k, 1}, k)) << exponent;
    exponent = exponent * 5 / 4;
    mpz_nextprime(exponent.get_mpz_t(), exponent.get_mpz_t());
  }
}

TEST(Searcher, FindsFactorsAtTheEdgesWhenUnrolled) {
  expectEdgesFound(Arithmetic::integer, {87}, true);
  expectEdgesFound(Arithmetic::mixed, {77}, true);
}

// A launch of this card takes as long as its groups would on a card that needs 20 ms for each.
TEST(Searcher, KeepsEveryLaunchFarBelowADisplaysWatchdogOnASlowCard) {
  struct SlowCard : WrappedDevice {
    u32 mostGroups = 0;
    void enqueue(Kernel& /*kernel*/, u32 groups, std::span<const Argument> arguments) override {
      if (arguments.size() < 20) return;  // the sieve's small kernels
      mostGroups = std::max(mostGroups, groups);
      std::this_thread::sleep_for(groups * std::chrono::milliseconds(20));
    }
  } card;
  card.claimed().computeUnits = 2;
  const TfMethod method{Arithmetic::integer, 64, 320, 1 << 16};
  Searcher searcher(card, method);
  const Level level(largestExponent, 80);
  for (int slice = 0; slice < 2; ++slice) {
    searcher.search(level, {level.stretch(0, 1).first, u64{16} * method.segmentBits()});
    searcher.collect();
  }
  EXPECT_GE(card.mostGroups, 2);
  EXPECT_LE(card.mostGroups, 6);
}

// The members differ in length, and the longer ones need a segment more.
TEST(Searcher, FindsAFactorAtTheEndOfEachMemberOfABundleAndNotBeyond) {
  struct WideCard : WrappedDevice {
    u32 launches = 0;
    void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
      ++launches;
      WrappedDevice::enqueue(kernel, groups, arguments);
    }
  } card;
  card.claimed().computeUnits = 100;
  const SmallSearcher small(Arithmetic::integer);
  Searcher searcher(card, small.method);
  const Level level(largestExponent, 80);
  const u64 count = small.method.segmentBits() + 1;
  for (u32 member = 0; member < TfMethod::bundle; ++member) {
    const u64 start = level.stretch(member * level.stepsPerClass(), 1).first;
    const u64 k = small.nextPlant(level, start + count * level.modulus(), level.modulus());
    for (const bool reaches : {true, false}) {
      std::vector<Stretch> bundle;
      for (u32 i = 0; i < TfMethod::bundle; ++i) {
        const u64 first =
            level.stretch(i * level.stepsPerClass(), 1).first + (k - start) - (count - 1) * level.modulus();
        bundle.push_back({first, (i == member) == reaches ? count : count - 1});
      }
      card.launches = 0;
      searcher.search(level, bundle, small.method.power(level, level.candidate(k)));
      EXPECT_EQ(searcher.collect().value(), reaches ? std::vector{k} : std::vector<u64>()) << member;
      EXPECT_LE(card.launches, 3);
    }
  }
}

TEST(Searcher, FindsAFactorInALaterLaunch) {
  SmallSearcher small(Arithmetic::integer);
  const Level level(largestExponent, 80);
  const Stretch stretch = level.stretch(0, 3);
  const u64 last = stretch.first + (stretch.count - 1) * level.modulus();
  EXPECT_TRUE(small.finds(level, stretch, small.nextPlant(level, last, -i64{level.modulus()})));
}

TEST(Searcher, SievesOutExactlyTheMultiplesOfSmallPrimes) {
  SmallSearcher small(Arithmetic::integer);
  const mpz_class primorial = mpz_class::primorial(small.method.sieveLimit);
  for (const u32 bits : {62U, 72U, 80U}) {  // one for each class modulus
    const Level level(largestExponent, bits);
    const u64 first = level.stretch(level.steps() / 2, 1).first;
    for (u64 index = small.method.segmentBits() - 20; index < small.method.segmentBits() + 80; ++index) {
      const u64 k = first + index * level.modulus();
      EXPECT_EQ(small.finds(level, {first, index + 1}, k), gcd(level.candidate(k), primorial) == 1) << k;
    }
  }
}

}  // namespace
}  // namespace nightjar
