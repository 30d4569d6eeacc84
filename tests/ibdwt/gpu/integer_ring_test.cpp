// The lazy arithmetic of the integer transform at the ends of its ranges, which random residues never reach.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "base/embedded.h"
#include "ibdwt/gpu/prelude.h"
#include "ibdwt/tables/gaussian.h"

namespace nightjar {
namespace {

constexpr u32 groupSize = 64;
constexpr u32 cases = 4096;
constexpr u32 perCase = 16;
constexpr i64 unit = i64{1} << 60;

// An Elem, and its value in each field.
struct Stored {
  std::array<i64, 2> large;
  std::array<u32, 2> small;
};

struct Value {
  Gaussian<61> large;
  Gaussian<31> small;

  Value operator+(const Value& b) const { return {large + b.large, small + b.small}; }
  Value operator-(const Value& b) const { return {large - b.large, small - b.small}; }
  Value operator*(const Value& b) const { return {large * b.large, small * b.small}; }
  bool operator==(const Value&) const = default;
};

Value valueOf(const Stored& stored, int imaginarySign = 1) {
  const auto reduce = [](i64 x, u64 q) { return static_cast<u64>(x % static_cast<i64>(q) + static_cast<i64>(q)) % q; };
  constexpr u64 m61 = Gaussian<61>::q;
  constexpr u64 m31 = Gaussian<31>::q;
  return {{reduce(stored.large[0], m61), reduce(imaginarySign * stored.large[1], m61)},
          {reduce(stored.small[0], m31), reduce(imaginarySign * i64{stored.small[1]}, m31)}};
}

class IntegerRing : public testing::Test {
 protected:
  // Runs `code` on many lists v, whose elements have up to units[i], or one unit beyond the end of that.
  void run(const std::string& code, const std::vector<i64>& units = {}) {
    in_.clear();
    for (u32 i = 0; i < cases * perCase; ++i) {
      const i64 most = i % perCase < units.size() ? units[i % perCase] : 1;
      in_.push_back({{extreme61(most), extreme61(most)}, {extreme31(), extreme31()}});
    }
    Source source = transformSource(NumberType::m31m61, perCase, define({{"VALUES", 8}}), {});
    for (const std::string& file : std::exchange(source.files, {})) source.prelude += embeddedFile(file);
    source.prelude += fmt::format(R"(
        KERNEL({0}) test(GLOBAL Elem* all) {{
          awaitEarlierKernels();
          all += (groupIndex() * {0} + threadIndex()) * {1};
          Elem v[{1}];
          EACH(i, {1}) v[i] = all[i];
          {2}
          EACH(i, {1}) all[i] = v[i];
        }})",
                                  groupSize, perCase, code);
    const auto kernel = device_->compile(source)->kernel("test", groupSize, 0);
    const auto memory = device_->upload(in_);
    device_->launch(*kernel, cases / groupSize, *memory);
    out_ = device_->download<Stored>(*memory, in_.size());
  }

  void expectOutput(u32 at, const Value& expected, i64 units) const {
    ASSERT_EQ(valueOf(out_[at]), expected) << at;
    for (const i64 part : out_[at].large) ASSERT_LE(std::abs(part), units * unit + (i64{1} << 40));
    for (const u32 part : out_[at].small) ASSERT_LE(part, Gaussian<31>::q);
  }

  std::vector<Stored> in_, out_;

 private:
  // Mostly at an end of the range, and there next to a place where limbs are cut.
  i64 extreme61(i64 units) {
    const auto anywhere = static_cast<i64>(random_() % static_cast<u64>(units * unit));
    const std::array<i64, 4> starts{units * unit, units * unit, anywhere, 0};
    const i64 x = starts.at(random_() % 4) - static_cast<i64>(random_() % 4 * (1U << 29) + random_() % 9) + 4;
    return random_() % 2 != 0 ? x : -x;
  }

  u32 extreme31() {
    const auto x = static_cast<u32>(random_() % (random_() % 4 != 0 ? 3 : Gaussian<31>::q));
    return random_() % 2 != 0 ? x : static_cast<u32>(Gaussian<31>::q) - x;
  }

  std::mt19937_64 random_;
  const std::unique_ptr<Device> device_ = openDevice({});
};

TEST_F(IntegerRing, ProductsTakeLooseElementsAndAreTidy) {
  run("EACH(i, 2) v[i] = twiddled(v[i], factorOf(v[3]), i); v[2] = tidy(v[2]);", {6, 6, 6});
  for (u32 at = 0; at < in_.size() && !HasFailure(); at += perCase) {
    expectOutput(at, valueOf(in_[at]) * valueOf(in_[at + 3]), 1);
    expectOutput(at + 1, valueOf(in_[at + 1]) * valueOf(in_[at + 3], -1), 1);
    expectOutput(at + 2, valueOf(in_[at + 2]), 1);
  }
}

TEST_F(IntegerRing, SquaresAreTidy) {
  run("v[0] = squareMinus(v[0], v[1]);");
  for (u32 at = 0; at < in_.size() && !HasFailure(); at += perCase) {
    expectOutput(at, valueOf(in_[at]) * valueOf(in_[at]) - valueOf(in_[at + 1]), 1);
  }
}

TEST_F(IntegerRing, DftsStayWithinSixUnits) {
  for (const u32 radix : {3U, 7U, 8U, 9U, 14U, 16U}) {
    SCOPED_TRACE(radix);
    run(fmt::format("dft(v, {});", radix));
    std::vector<Value> roots;
    for (u32 k = 0; k < radix; ++k) roots.push_back({Gaussian<61>::root(k, radix), Gaussian<31>::root(k, radix)});
    for (u32 at = 0; at < in_.size() && !HasFailure(); ++at) {
      const u32 k = at % perCase;
      if (k >= radix) continue;
      Value sum;
      for (u32 j = 0; j < radix; ++j) sum = sum + valueOf(in_[at - k + j]) * roots[j * k % radix];
      expectOutput(at, sum, 6);
    }
  }
}

}  // namespace
}  // namespace nightjar
