// The lazy arithmetic of the exact fields at the ends of its ranges, which random residues never reach.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "device/device.h"
#include "ibdwt/gpu/ring_source.h"

namespace nightjar {
namespace {

constexpr u32 groupSize = 64;
constexpr u32 cases = 2048;
constexpr u32 perCase = 16;

struct Range {
  Part part;
  i64 unit;        // the bound on a reduced residue; 0 where all are reduced
  i64 slack;       // by which a result may exceed its units
  i64 looseUnits;  // the bound on a loose one
  double factor;   // the bound on a factor, over the modulus

  friend void PrintTo(const Range& range, std::ostream* out) { *out << range.part.modulus; }
};

// The largest small prime that has the roots of every radix here.
Part largestSmallPrime() { return partsOf(NumberType::qqf32, 3 * 3 * 5 * 7).at(0); }

// An element as a kernel holds it.
using Stored = std::array<i64, 2>;

class ExactRing : public testing::TestWithParam<Range> {
 protected:
  // Runs `code` on many lists v, whose elements are within bounds[i], or one unit beyond the end of that.
  void run(const std::string& code, const std::vector<i64>& bounds = {}) {
    in_.clear();
    for (u32 i = 0; i < cases * perCase; ++i) {
      const i64 most = i % perCase < bounds.size() ? bounds[i % perCase] : range_.unit;
      in_.push_back({extreme(most), extreme(most)});
    }
    Source source{portText(range_.part.field) + partText(range_.part)};
    source.prelude += fmt::format(R"(
        KERNEL({0}) test(GLOBAL i64* all) {{
          awaitEarlierKernels();
          all += (groupIndex() * {0} + threadIndex()) * 2 * {1};
          Elem v[{1}];
          EACH(i, {1}) v[i] = elem(all[2 * i], all[2 * i + 1]);
          {2}
          EACH(i, 2 * {1}) all[i] = realOf(v[i / 2], i % 2);
        }})",
                                  groupSize, perCase, code);
    const auto kernel = device_->compile(source)->kernel("test", groupSize, 0);
    const auto memory = device_->upload(in_);
    device_->launch(*kernel, cases / groupSize, *memory);
    out_ = device_->download<Stored>(*memory, in_.size());
  }

  // Small primes hold their residues times 2^32.
  Gaussian valueOf(const Stored& stored, int imaginarySign = 1) const {
    const auto q = static_cast<i64>(range_.part.modulus);
    const auto reduced = [&](i64 x) { return static_cast<u64>((x % q + q) % q); };
    return Gaussian{range_.part.modulus, reduced(stored[0]), reduced(imaginarySign * stored[1])} * overRadix_;
  }

  void expectOutput(u32 at, const Gaussian& expected, i64 units) const {
    ASSERT_EQ(valueOf(out_[at]), expected) << at;
    const i64 bound = range_.unit != 0 ? units * range_.unit + range_.slack : static_cast<i64>(range_.part.modulus);
    for (const i64 x : out_[at]) ASSERT_LE(std::abs(x), bound) << at;
  }

  const Range range_ = GetParam();
  const i64 loose_ = range_.looseUnits * range_.unit;
  const i64 factor_ = std::min(range_.unit, static_cast<i64>(range_.factor* static_cast<double>(range_.part.modulus)));
  std::vector<Stored> in_, out_;

 private:
  // Mostly at an end of the range, and there next to a place where M61's limbs are cut.
  i64 extreme(i64 bound) {
    const auto below = [&](i64 limit) { return static_cast<i64>(random_() % static_cast<u64>(limit)); };
    const auto q = static_cast<i64>(range_.part.modulus);
    if (range_.unit == 0) return below(4) == 0 ? below(q) : below(2) == 0 ? below(3) : q - below(3);
    const std::array<i64, 4> starts{bound, bound, below(bound), 0};
    const i64 inside = range_.part.field == Field::m61 ? below(4) * (1 << 29) + below(9) - 4 : below(1000);
    const i64 x = starts.at(random_() % 4) - inside;
    return below(2) == 0 ? x : -x;
  }

  const Gaussian overRadix_ =
      Gaussian::inverseOf(range_.part.modulus, range_.part.field == Field::smallPrime ? u64{1} << 32 : 1);
  std::mt19937_64 random_;
  const std::unique_ptr<Device> device_ = openDevice({});
};

INSTANTIATE_TEST_SUITE_P(Fields, ExactRing,
                         testing::Values(Range{idealPartsOf(NumberType::m31m61)[0], i64{1} << 60, i64{1} << 40, 6, 1},
                                         Range{idealPartsOf(NumberType::m31m61)[1], 0, 0, 0, 1},
                                         Range{largestSmallPrime(), (1 << 27) - 1, 0, 8, 0.53},
                                         Range{partsOf(NumberType::qqf32, 512).at(0), (1 << 27) - 1, 0, 8, 0.53}));

TEST_P(ExactRing, ProductsTakeLooseElementsAndAreReduced) {
  run("EACH(i, 2) v[i] = twiddled(v[i], factorOf(v[4]), i); v[2] = reduce(v[2]); v[3] = mul(v[3], v[5]);",
      {loose_, loose_, loose_, range_.unit, factor_});
  for (u32 at = 0; at < in_.size() && !HasFailure(); at += perCase) {
    expectOutput(at, valueOf(in_[at]) * valueOf(in_[at + 4]), 1);
    expectOutput(at + 1, valueOf(in_[at + 1]) * valueOf(in_[at + 4], -1), 1);
    expectOutput(at + 2, valueOf(in_[at + 2]), 1);
    expectOutput(at + 3, valueOf(in_[at + 3]) * valueOf(in_[at + 5]), 1);
  }
}

TEST_P(ExactRing, PairsOfLooseElementsAreSquaredAndUntangled) {
  run("squarePair(&v[0], &v[1], v[4]); untangle(&v[2], &v[3], v[4]);", {loose_, loose_, loose_, loose_, factor_});
  const u64 q = range_.part.modulus;
  for (u32 at = 0; at < in_.size() && !HasFailure(); at += perCase) {
    const auto v = [&](u32 i) { return valueOf(in_[at + i]); };
    const Gaussian s = (v(0) - v(1)) * (v(0) - v(1)) * (v(4) + Gaussian::inverseOf(q, 4));
    expectOutput(at, v(0) * v(0) - s, 1);
    expectOutput(at + 1, v(1) * v(1) - s, 1);
    const Gaussian even = (v(2) + v(3)) * Gaussian::inverseOf(q, 2);
    expectOutput(at + 2, even + (v(2) - v(3)) * v(4), 1);
    expectOutput(at + 3, even - (v(2) - v(3)) * v(4), 1);
  }
}

TEST_P(ExactRing, DftsStayLoose) {
  for (const u32 radix : {5U, 6U, 7U, 8U, 9U, 12U, 16U}) {
    if (!range_.part.hasRoots(radix)) continue;
    SCOPED_TRACE(radix);
    run(fmt::format("dft(v, {});", radix));
    std::vector<Gaussian> roots{firstRoot(range_.part, radix).power(0), firstRoot(range_.part, radix)};
    while (roots.size() < radix) roots.push_back(roots.back() * roots[1]);
    for (u32 at = 0; at < in_.size() && !HasFailure(); ++at) {
      const u32 k = at % perCase;
      if (k >= radix) continue;
      Gaussian sum{range_.part.modulus};
      for (u32 j = 0; j < radix; ++j) sum = sum + valueOf(in_[at - k + j]) * roots[j * k % radix];
      expectOutput(at, sum, range_.looseUnits);
    }
  }
}

}  // namespace
}  // namespace nightjar
