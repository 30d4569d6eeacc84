#include "algo/pm1/stage2.h"

#include <algorithm>
#include <bit>

#include "algo/powers.h"
#include "math/mersenne.h"
#include "math/pm1/factors.h"
#include "math/pm1/wheel.h"
#include "math/primes.h"

namespace nightjar {
namespace {

Snapshot stage2Snapshot(const Coverage& coverage, mpz_class product) {
  Snapshot state{.res64 = res64(product),
                 .counters = {{"done", coverage.done},
                              {"owed-from", coverage.owed.from()},
                              {"owed-to", coverage.owed.to()},
                              {"swept-from", coverage.swept.from},
                              {"swept-to", coverage.swept.to},
                              {"swept-times", coverage.sweptTimes}}};
  state.values["owed"] = coverage.owed.bits();
  state.values["product"] = std::move(product);
  return state;
}

}  // namespace

Coverage coverageOf(const Snapshot& state) {
  if (state.counter("owed-to") - state.counter("owed-from") > Coverage::legWidth ||
      (state.counter("swept-to") != 0 && state.counter("swept-times") == 0)) {
    throw Error(Status::disk, "the checkpoint is not of this job");
  }
  return {.done = state.counter("done"),
          .owed = OddSet(state.counter("owed-from"), state.counter("owed-to"), state.value("owed")),
          .swept = {state.counter("swept-from"), state.counter("swept-to")},
          .sweptTimes = static_cast<u32>(state.counter("swept-times"))};
}

// Starting from x - 1 puts the factors of stage 1 into the last GCD too.
Snapshot stage2Start(const mpz_class& x, u32 exponent, u64 done, const mpz_class& found) {
  return stage2Snapshot({.done = done}, reduce((x - 1) * found, exponent));
}

Stage2::Stage2(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from)
    : coverage_(coverageOf(from)),
      b2_(b2),
      position_(from.position),
      engine_(engine),
      x_(x),
      product_(from.value("product")) {
  engine_.write(baseReg, x_);
  engine_.write(pieceReg, 1);
  testWheelPrimes();
}

Progress Stage2::progress() const { return {finished() ? end_ : position_, end_}; }

void Stage2::advance(u64 steps) {
  begun_ = true;
  for (; steps > 0 && !finished(); --steps) {
    if (chores_.empty()) {
      if (!proceed()) break;
    } else {
      chores_.front()();
      chores_.pop_front();
    }
  }
  // The Runner checks at the end, so an estimate that was too low must not move on just one step at a time.
  if (position_ >= end_) end_ = position_ + (finished() ? 0 : 1 + position_ / 32);
}

Check Stage2::check(const Hurry& /*hurry*/) {
  checkWalk();
  expect(checksum() == guardedSum_);
  expect(engine_.read(baseReg) == x_);

  mpz_class product = timesPiece(probeReg, pieceReg);
  expect(product == timesPiece(pieceReg, probeReg));
  expect(product != 0 || engine_.exponent() < leastExponentNeverAllFound);
  if (!sound_) return {};

  product_ = std::move(product);
  engine_.write(pieceReg, 1);
  Check passed{.verdict = Verdict::verified, .state = stage2Snapshot(coverage_, product_)};
  passed.state.position = progress().done;
  return passed;
}

mpz_class Stage2::timesPiece(Reg into, Reg by) {
  workSpectrumLost_ = true;
  engine_.write(probeReg, product_);
  engine_.transform(workSpectrum, by);
  engine_.multiply(into, workSpectrum);
  return engine_.read(into);
}

void Stage2::testWheelPrimes() {
  const u64 to = std::min<u64>(b2_, largestWheelPrime);
  if (coverage_.done >= to) return;
  mpz_class primes = 1;
  forEachPrime(coverage_.done, to, [&](u64 prime) { primes *= big(prime); });
  powerSpectrum(strideSpectrum, 0);
  powerSpectrum(workSpectrum, primes);
  engine_.multiplyByDifference(pieceReg, workSpectrum, strideSpectrum);
  coverage_.markDone(to);
}

void Stage2::power(Reg to, const mpz_class& exponent) {
  workSpectrumLost_ = true;
  engine_.copy(to, baseReg);
  raiseTo(engine_, to, exponent, workSpectrum);
}

void Stage2::powerSpectrum(Spectrum to, const mpz_class& exponent) {
  power(probeReg, exponent);
  engine_.transform(to, probeReg);
}

void Stage2::beginWalk(u64 scale, u64 first, u64 stride) {
  checkWalk();
  walk_ = {.scale = big(scale), .at = first, .stride = stride, .checked = false};
  power(valueReg, walk_.scale * big(first) * big(first));
}

// The ratios wait in the spectra that will hold the values, which makes two unbroken runs of one register each.
void Stage2::walkInto(std::span<const Spectrum> next) {
  if (walk_.yielded == 0) {
    engine_.transform(next.front(), valueReg);
    next = next.subspan(1);
    ++walk_.yielded;
  }
  for (const Spectrum spectrum : next) {
    if (walk_.yielded++ == 1) {
      powerSpectrum(strideSpectrum, walk_.scale * 2 * big(walk_.stride) * big(walk_.stride));
      power(ratioReg, walk_.scale * big(2 * walk_.at + walk_.stride) * big(walk_.stride));
    } else {
      engine_.multiply(ratioReg, strideSpectrum);
    }
    engine_.transform(spectrum, ratioReg);
  }
  for (const Spectrum spectrum : next) {
    engine_.multiply(valueReg, spectrum);
    engine_.transform(spectrum, valueReg);
    walk_.at += walk_.stride;
    walk_.checked = false;
  }
}

void Stage2::checkWalk() {
  if (std::exchange(walk_.checked, true)) return;
  power(probeReg, walk_.scale * big(walk_.at) * big(walk_.at));
  const mpz_class direct = engine_.read(probeReg);
  expect(direct != 0 && direct == engine_.read(valueReg));
}

void Stage2::guard(std::vector<Spectrum> constants) {
  expect(checksum() == guardedSum_);
  guarded_ = std::move(constants);
  guardedSum_ = checksum();
}

u64 Stage2::checksum() {
  u64 sum = 0;
  for (const Spectrum spectrum : guarded_) sum = std::rotl(sum, 1) + engine_.checksum(spectrum);
  return sum;
}

}  // namespace nightjar
