#include "algo/checked_power.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algo/powers.h"
#include "math/bytes.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

constexpr Reg chainReg{0};
constexpr Reg productReg{1};
constexpr Reg scratchReg{2};
constexpr Spectrum factorSpectrum{0};

}  // namespace

Power powerOfThree(mpz_class bits) {
  const u64 steps = mpz_sizeinbase(bits.get_mpz_t(), 2);
  return {.start = 1, .steps = steps, .bits = std::move(bits)};
}

// A block's multiplication costs about four squarings, and short chains want frequent checks.
u32 defaultBlock(u64 steps) { return steps < 500'000 ? 100 : 1000; }

u32 rarelyCheckedBlock(u64 steps) { return static_cast<u32>(std::clamp(2 * std::sqrt(steps), 10.0, 1000.0)); }

CheckedPower::CheckedPower(Engine& engine, Power power, const Snapshot* from)
    : engine_(engine), power_(std::move(power)) {
  if (power_.block == 0) power_.block = defaultBlock(power_.steps);
  power_.block = static_cast<u32>(std::min<u64>(power_.block, power_.steps + 1));
  if (from != nullptr) {
    power_.block = static_cast<u32>(from->counter("block"));
    position_ = from->position;
    if (power_.block == 0 || position_ > power_.steps) throw Error(Status::disk, "the checkpoint is not of this job");
  }
  power_.start = reduce(std::move(power_.start), engine_.exponent());
  engine_.write(chainReg, from != nullptr ? from->value("residue") : power_.start);
  engine_.write(productReg, from != nullptr ? from->value("product") : mpz_class(1));
  if (power_.bits == 0) return;
  for (u64 i = 0; i < ceilDiv(position_, power_.block); ++i) digitSum_ += digit(i);
}

void CheckedPower::advance(u64 steps) {
  const u64 block = power_.block;
  for (const u64 end = std::min(position_ + steps, power_.steps); position_ < end;) {
    const u64 offset = position_ % block;
    const u64 count = std::min(block - offset, end - position_);
    const mpz_class bits = digit(position_ / block);
    if (offset == 0) {
      multiply(productReg, chainReg);
      digitSum_ += bits;
    }
    raise(chainReg, bits, offset, offset + count);
    position_ += count;
  }
}

Check CheckedPower::check(const Hurry& hurry) {
  Check result{.verdict = Verdict::corrupt};
  Snapshot& state = result.state;
  state.position = position_;
  state.counters["block"] = power_.block;
  state.values["product"] = pin(productReg);
  state.res64 = res64(state.values["residue"] = pin(chainReg));

  // A dead card returns zeros, and zeros satisfy the equation.
  if (state.value("product") != 0 && state.value("residue") != 0) {
    result.verdict = position_ <= power_.block ? checkFirstBlock(state, hurry) : checkProduct(hurry);
  }
  return result;
}

// Here the equation would only repeat the same squarings, and any systematic error with them. Doubling the start
// gives other digits to work on, and multiplies the outcome by 2^(2^position).
Verdict CheckedPower::checkFirstBlock(const Snapshot& state, const Hurry& hurry) {
  const u32 exponent = engine_.exponent();
  engine_.write(scratchReg, reduce(2 * power_.start, exponent));
  if (!raiseUnlessHurried(scratchReg, digit(0), 0, position_, hurry)) return Verdict::unverified;
  u64 shift = 1;
  for (u64 step = 0; step < position_; ++step) shift = 2 * shift % exponent;
  const bool agrees = state.value("product") == (position_ == 0 ? mpz_class(1) : power_.start) &&
                      engine_.read(scratchReg) == reduce(state.value("residue") << static_cast<u32>(shift), exponent);
  return agrees ? Verdict::verified : Verdict::corrupt;
}

Verdict CheckedPower::checkProduct(const Hurry& hurry) {
  const u64 block = power_.block;
  engine_.copy(scratchReg, chainReg);
  if (const u64 offset = position_ % block; offset != 0) {
    if (!raiseUnlessHurried(scratchReg, digit(position_ / block), offset, block, hurry)) return Verdict::unverified;
  }
  multiply(scratchReg, productReg);
  const mpz_class left = engine_.read(scratchReg);

  // The sum of the digits overflows L bits by a number no larger than the count of blocks.
  if (const mpz_class overflow = digitSum_ >> power_.block; overflow == 0) {
    engine_.copy(scratchReg, productReg);
  } else {
    engine_.write(scratchReg, 1);
    raiseByBits(engine_, scratchReg, power_.oddPowers, overflow, mpz_sizeinbase(overflow.get_mpz_t(), 2), 0);
    multiply(scratchReg, productReg);
  }
  if (!raiseUnlessHurried(scratchReg, digitSum_, 0, block, hurry)) return Verdict::unverified;

  // A small start costs less to multiply by here than to send to the device.
  const bool small = mpz_size(power_.start.get_mpz_t()) <= 1;
  if (!small) {
    engine_.transform(factorSpectrum, scratchReg);
    engine_.write(scratchReg, power_.start);
    engine_.multiply(scratchReg, factorSpectrum);
  }
  mpz_class right = engine_.read(scratchReg);
  if (small) right = reduce(right * power_.start, engine_.exponent());
  return left != 0 && left == right ? Verdict::verified : Verdict::corrupt;
}

std::optional<u64> CheckedPower::peek() { return res64(engine_.read(chainReg)); }

mpz_class CheckedPower::residue() { return pin(chainReg); }

// Writing the value back puts the transfer itself under the check.
mpz_class CheckedPower::pin(Reg x) {
  mpz_class value = engine_.read(x);
  engine_.write(x, value);
  return value;
}

// The bits of one block, the first step's on top. Steps beyond the last have no bits.
mpz_class CheckedPower::digit(u64 index) const {
  const u64 first = index * power_.block;
  if (first >= power_.steps) return 0;
  const auto count = static_cast<u32>(std::min<u64>(power_.block, power_.steps - first));
  return bitsFrom(power_.bits, power_.steps - first - count, count) << (power_.block - count);
}

// The steps [from, to) of a block with these bits.
void CheckedPower::raise(Reg x, const mpz_class& bits, u64 from, u64 to) {
  raiseByBits(engine_, x, power_.oddPowers, bits, power_.block - from, power_.block - to);
}

bool CheckedPower::raiseUnlessHurried(Reg x, const mpz_class& bits, u64 from, u64 to, const Hurry& hurry) {
  constexpr u64 stepsBetweenPolls = 16;
  for (; from < to; from += stepsBetweenPolls) {
    if (hurry && hurry()) return false;
    raise(x, bits, from, std::min(from + stepsBetweenPolls, to));
  }
  return true;
}

void CheckedPower::multiply(Reg x, Reg by) {
  engine_.transform(factorSpectrum, by);
  engine_.multiply(x, factorSpectrum);
}

}  // namespace nightjar
