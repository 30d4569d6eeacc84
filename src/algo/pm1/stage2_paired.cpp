#include "algo/pm1/stage2_paired.h"

#include <algorithm>
#include <map>

#include "math/pm1/wheel.h"

namespace nightjar {
namespace {

constexpr u64 widestQuickRange = u64{1} << 25;  // that the CPU pairs within a second

Spectrum bufferOf(const PairedProduct& product) { return Spectrum{Stage2::sharedSpectra + product.buffer}; }

}  // namespace

PairedStage2::PairedStage2(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from, const PairedShape& shape)
    : Stage2(engine, x, b2, from), shape_(shape) {
  expectSteps(countProducts(coverage_, b2, shape).products);
}

bool PairedStage2::proceed() {
  if (next_ < roundEnd_) {
    const PairedProduct& product = plan_.products[next_];
    if (block_ < product.block) {
      walkInto({&workSpectrum, 1});
      workSpectrumLost_ = false;
      ++block_;
      return true;
    }
    multiply(product);
    ++next_;
  } else if (next_ < plan_.products.size()) {
    beginRound();
  } else if (!takeNextLeg()) {
    return false;
  }
  if (next_ == plan_.products.size()) coverage_.markDone(coverage_.owed.to());
  return true;
}

// A wide leg takes many seconds to plan, so that is done on a thread of its own while slices go on ending.
bool PairedStage2::takeNextLeg() {
  if (!nextLeg_.valid()) {
    plan_ = {};  // frees the last leg's products first
    next_ = roundEnd_ = 0;
    const Range leg = coverage_.nextLeg(b2_);
    const bool quick = leg.to - leg.from <= widestQuickRange / 16;
    nextLeg_ = std::async(quick ? std::launch::deferred : std::launch::async, [this, coverage = coverage_]() mutable {
      coverage.openLeg(b2_);
      PairedPlan plan = planPairs(coverage.owed, shape_, abandoned_);
      return std::pair(std::move(coverage), std::move(plan));
    });
  }
  if (nextLeg_.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) return false;
  std::tie(coverage_, plan_) = nextLeg_.get();
  return true;
}

// Fills only the buffers that the round's products use, then begins the walk over the blocks.
void PairedStage2::beginRound() {
  const PairedProduct first = plan_.products[next_];
  std::vector<bool> seen(shape_.buffers);
  std::map<u64, Spectrum> wanted;
  for (; roundEnd_ < plan_.products.size() && plan_.products[roundEnd_].round == first.round; ++roundEnd_) {
    const PairedProduct& product = plan_.products[roundEnd_];
    if (!seen[product.buffer]) wanted[offsetOf(product)] = bufferOf(product);
    seen[product.buffer] = true;
  }

  guard({});
  beginWalk(1, wanted.begin()->first, 2);
  std::vector<Spectrum> filled;
  for (u64 offset = wanted.begin()->first; offset <= wanted.rbegin()->first; offset += 2) {
    const Spectrum into = wanted.contains(offset) ? filled.emplace_back(wanted[offset]) : workSpectrum;
    later([this, into] { walkInto({&into, 1}); });
  }
  later([this, filled, first] {
    guard(filled);
    block_ = first.block;
    beginWalk(1, (plan_.firstBlock + block_) * shape_.d, shape_.d);
    walkInto({&workSpectrum, 1});
    workSpectrumLost_ = false;
  });
}

void PairedStage2::multiply(const PairedProduct& product) {
  if (std::exchange(workSpectrumLost_, false)) engine().transform(workSpectrum, valueReg);
  engine().multiplyByDifference(pieceReg, workSpectrum, bufferOf(product));
  const u64 centre = (plan_.firstBlock + product.block) * shape_.d;
  coverage_.owed.erase(centre - offsetOf(product));  // wraps to far beyond the range in block 0
  coverage_.owed.erase(centre + offsetOf(product));
  ++position_;
}

u64 PairedStage2::offsetOf(const PairedProduct& product) const {
  return plan_.offsets[std::size_t{product.round} * shape_.buffers + product.buffer];
}

ProductCount countProducts(Coverage coverage, u64 b2, const PairedShape& shape) {
  ProductCount count;
  coverage.markDone(std::min<u64>(b2, largestWheelPrime));
  while (coverage.done < b2 && std::max(b2, coverage.owed.to()) - coverage.done <= widestQuickRange) {
    coverage.openLeg(b2);
    count.products += countPairs(coverage.owed, shape);
    coverage.markDone(coverage.owed.to());
  }
  count.exact = coverage.done >= b2;
  if (!count.exact) count.products += static_cast<u64>(estimatePairs(coverage.done, b2, shape).products);
  return count;
}

}  // namespace nightjar
