#include "algo/pm1/stage2_poly.h"

#include <algorithm>
#include <cmath>

#include "math/mersenne.h"
#include "math/pm1/wheel.h"

// Most functions here only hand out spectra and queue chores. The chores run later, in the same order.
namespace nightjar {
namespace {

constexpr Reg walkerReg{Stage2::sharedRegisters};
constexpr Reg expectedReg{Stage2::sharedRegisters + 1};

u64 blocksIn(Range range, u32 d) { return blockOf(range.to, d) - blockOf(range.from + 1, d) + 1; }

}  // namespace

// A sum of 2n + 1 products has about the round-off of sqrt(2n + 1) of them, and a bit a word is a factor of 4.
Needs PolyStage2::needs(const PolyShape& shape) {
  const u32 n = halfTotient(shape.d);
  return {.registers = sharedRegisters + 2,
          .spectra = sharedSpectra + 3 * n + 1 + shape.batch,
          .headroomBits = 0.27 * std::log2(n + 0.5) + 0.1,
          .correlation = 2 * n + shape.batch};
}

PolyStage2::PolyStage2(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from, const PolyShape& shape)
    : Stage2(engine, x, b2, from), shape_(shape), offsets_(wheelOffsets(shape.d, halfTotient(shape.d))) {
  for (u32 i = needs(shape).spectra; i-- > sharedSpectra;) free_.push_back(Spectrum{i});
  expectSteps(countBlocks(coverage_, b2, shape.d));
}

bool PolyStage2::proceed() {
  if (taps_.empty()) {
    buildPolynomial();
    scaleTaps();
  } else if (sweep_.empty()) {
    beginSweep();
  } else {
    runBatch();
  }
  return true;
}

// No walk has begun yet, so `ratioReg` is free to hold -1, and `strideSpectrum` x^2.
void PolyStage2::buildPolynomial() {
  const Spectrum minusOne = take(1).front();
  engine().write(ratioReg, mersenne(engine().exponent()) - 1);
  engine().transform(minusOne, ratioReg);
  powerSpectrum(strideSpectrum, 2);
  engine().copy(walkerReg, baseReg);
  walked_ = 1;
  taps_ = multiplyLeaves(offsets_, minusOne);
  free_.push_back(minusOne);
}

// A polynomial is its coefficients from X^0 upwards; those of the negative powers mirror them.
PolyStage2::Spectra PolyStage2::multiplyLeaves(std::span<const u32> offsets, Spectrum minusOne) {
  if (offsets.size() > 1) {
    const Spectra lower = multiplyLeaves(offsets.first(offsets.size() / 2), minusOne);
    return multiplyPolynomials(lower, multiplyLeaves(offsets.subspan(offsets.size() / 2), minusOne));
  }
  Spectra leaf = take(2);
  later([this, leaf, minusOne, offset = offsets.front()] {
    walkOffsets(offset, strideSpectrum);
    engine().transform(leaf[1], walkerReg);
    engine().copy(probeReg, walkerReg);
    engine().square(probeReg);
    engine().transform(leaf[0], probeReg);
    engine().copy(probeReg, ratioReg);
    engine().multiplyByDifference(probeReg, leaf[0], minusOne);
    engine().transform(leaf[0], probeReg);
  });
  return leaf;
}

// The product takes over the spectra of both. `a` is not the longer one.
PolyStage2::Spectra PolyStage2::multiplyPolynomials(const Spectra& a, const Spectra& b) {
  Spectra product = a;
  product.insert(product.end(), b.begin(), b.end() - 1);
  free_.push_back(b.back());

  Spectra mirrored(b.rend() - std::ssize(a), b.rend() - 1);
  mirrored.insert(mirrored.end(), b.begin(), b.end());
  mirrored.resize(product.size() + 2 * (a.size() - 1), zeroSpectrum);
  later([this, product, a, mirrored] { engine().correlate(product, a, mirrored); });
  carry(product);
  return product;
}

// r^(n^2 - i^2) is the product of r^(2k + 1) for k from i to n - 1.
void PolyStage2::scaleTaps() {
  const Spectra oddPowers = take(offsets_.size());
  later([this] {
    powerSpectrum(strideSpectrum, shape_.d);
    power(walkerReg, shape_.d / 2);
    power(valueReg, 0);
  });
  for (const Spectrum oddPower : oddPowers) {
    later([this, oddPower] {
      engine().transform(oddPower, walkerReg);
      engine().multiply(walkerReg, strideSpectrum);
    });
  }
  for (std::size_t i = oddPowers.size(); i-- > 0;) {
    later([this, oddPower = oddPowers[i], tap = taps_[i]] {
      engine().multiply(valueReg, oddPower);
      engine().copy(probeReg, valueReg);
      engine().multiply(probeReg, tap);
      engine().transform(tap, probeReg);
    });
  }
  later([this] { guard(taps_); });
  free_.insert(free_.end(), oddPowers.begin(), oddPowers.end());
}

// Since g_(-t) = g_t, the part of the first window below t = 0 is a walk of its own, stored backwards.
void PolyStage2::beginSweep() {
  const u64 n = offsets_.size();
  sweep_ = coverage_.nextSweep(b2_, shape_.d);
  block_ = blockOf(sweep_.from + 1, shape_.d);
  tested_ = false;
  free_.insert(free_.end(), window_.begin(), window_.end());
  window_ = take(n - std::min(n, block_));
  if (!window_.empty()) {
    beginWalk(shape_.d / 2, 1, 1);
    stream({window_.rbegin(), window_.rend()});
  }
  later([this, first = block_ - std::min(n, block_)] { beginWalk(shape_.d / 2, first, 1); });
}

void PolyStage2::runBatch() {
  const u64 count = std::min<u64>(shape_.batch, blocksIn(sweep_, shape_.d));
  const Spectra fresh = take(2 * offsets_.size() + count - window_.size());
  stream(fresh);
  window_.insert(window_.end(), fresh.begin(), fresh.end());

  // The outputs replace the oldest of the window, which no later block needs.
  const Spectra outputs(window_.begin(), window_.begin() + static_cast<i64>(count));
  later([this, outputs, window = window_] { engine().correlate(outputs, taps_, window); });
  window_.erase(window_.begin(), window_.begin() + static_cast<i64>(count));
  carry(outputs);
  for (const Spectrum output : outputs) later([this, output] { engine().multiply(pieceReg, output); });

  block_ += count;
  const Range swept{sweep_.from, std::min(sweep_.to, block_ * shape_.d - shape_.d / 2 - 1)};
  sweep_.from = swept.to;
  if (!std::exchange(tested_, true) || sweep_.empty()) {
    testOutput(block_ - 1, outputs.back(), count > 1 ? outputs.front() : free_.back());
  }
  free_.insert(free_.end(), outputs.begin(), outputs.end());
  later([this, swept, count] {
    coverage_.markSwept(swept, shape_.d);
    position_ += count;
  });
}

// Vouches for the tree, the taps and the filter. With a = x^(mD), block m's output y must satisfy
//     y a^n = r^(m^2 + n^2) * product of (a x^j - 1) (a - x^j).
// `output` and `spare` are used up.
void PolyStage2::testOutput(u64 block, Spectrum output, Spectrum spare) {
  const mpz_class n = big(offsets_.size());
  const mpz_class centre = big(block) * shape_.d;
  const auto left = std::make_shared<mpz_class>();
  later([=, this] {
    power(expectedReg, n * centre);
    engine().multiply(expectedReg, output);
    *left = engine().read(expectedReg);
    power(expectedReg, (n * n + big(block) * big(block)) * (shape_.d / 2));
    powerSpectrum(output, 2);
  });
  for (const bool above : {true, false}) {
    later([=, this] {
      powerSpectrum(spare, above ? 0 : centre);
      power(walkerReg, above ? centre + 1 : mpz_class(1));
      walked_ = 1;
    });
    for (const u32 offset : offsets_) {
      later([=, this] {
        walkOffsets(offset, output);
        engine().transform(workSpectrum, walkerReg);
        engine().multiplyByDifference(expectedReg, above ? workSpectrum : spare, above ? spare : workSpectrum);
      });
    }
  }
  later([this, left] { expect(*left == engine().read(expectedReg)); });
}

void PolyStage2::walkOffsets(u32 to, Spectrum xSquared) {
  for (; walked_ < to; walked_ += 2) engine().multiply(walkerReg, xSquared);
}

void PolyStage2::stream(const Spectra& into) {
  constexpr std::size_t longestRun = 16;
  for (std::size_t i = 0; i < into.size(); i += longestRun) {
    const auto run = std::span(into).subspan(i, std::min(longestRun, into.size() - i));
    later([this, run = Spectra(run.begin(), run.end())] { walkInto(run); });
    for (std::size_t pause = 1; pause < run.size(); ++pause) later([] {});  // keeps the steps of a slice about equal
  }
}

void PolyStage2::carry(const Spectra& sums) {
  for (const Spectrum sum : sums) {
    later([this, sum] {
      engine().untransform(probeReg, sum);
      engine().transform(sum, probeReg);
    });
  }
}

PolyStage2::Spectra PolyStage2::take(u64 count) {
  Spectra taken(free_.rbegin(), free_.rbegin() + static_cast<i64>(count));
  free_.resize(free_.size() - count);
  return taken;
}

u64 countBlocks(Coverage coverage, u64 b2, u32 d) {
  u64 blocks = 0;
  for (coverage.markDone(std::min<u64>(b2, largestWheelPrime)); coverage.done < b2;) {
    const Range sweep = coverage.nextSweep(b2, d);
    blocks += blocksIn(sweep, d);
    coverage.markSwept(sweep, d);
  }
  return blocks;
}

}  // namespace nightjar
