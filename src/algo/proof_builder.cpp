#include "algo/proof_builder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "algo/powers.h"

namespace nightjar {
namespace {

constexpr Reg newestSubtree{0};
constexpr Reg fetchedSubtree{1};
constexpr u32 firstWaitingReg = 2;
constexpr Spectrum subtreeSpectrum{0};

Reg waitingReg(u32 height) { return Reg{firstWaitingReg + height}; }
std::string waitingName(u32 height) { return fmt::format("waiting{}", height); }
std::string middleName(std::size_t level) { return fmt::format("middle{}", level); }

}  // namespace

Needs ProofBuilder::needs(Memory memory, u32 power) {
  constexpr u64 productsPerPoint = 90;
  const bool roomy = memory == Memory::roomy;
  return {.registers = firstWaitingReg + (roomy ? 4 : 1),
          .spectra = roomy ? 2U : 1U,
          .operations = productsPerPoint << power};
}

ProofBuilder::ProofBuilder(Engine& engine, Memory memory, u32 power, const mpz_class& last, PointReader points,
                           const Snapshot* from)
    : engine_(engine),
      deviceHeights_(needs(memory, power).registers - firstWaitingReg),
      cube_(memory == Memory::roomy ? std::optional(Spectrum{1}) : std::nullopt),
      points_(std::move(points)),
      total_((u64{1} << power) - 1),
      chain_(engine.exponent()) {
  chain_.next(last);
  if (from == nullptr) return;
  done_ = from->position;
  for (mpz_class& middle : middles(*from)) addMiddle(std::move(middle));
  if (done_ == total_) return;
  for (u64 waiting = takenInLevel(); waiting != 0; waiting &= waiting - 1) {
    const auto height = static_cast<u32>(std::countr_zero(waiting));
    const mpz_class& subtree = from->value(waitingName(height));
    if (waitsOnDevice(height)) {
      engine_.write(waitingReg(height), subtree);
    } else {
      values_[waitingName(height)] = subtree;
    }
  }
}

void ProofBuilder::advance(u64 steps) {
  for (const u64 end = std::min(done_ + steps, total_); done_ < end; ++done_) {
    const std::optional<mpz_class> point = points_(done_);
    if (!point) {
      done_ = total_;
      return;
    }
    take(*point);
  }
}

void ProofBuilder::take(const mpz_class& point) {
  const auto top = static_cast<u32>(std::countr_one(takenInLevel()));
  engine_.write(newestSubtree, point);
  for (u32 height = 0; height < top; ++height) {
    const Reg left = waitsOnDevice(height) ? waitingReg(height) : fetchedSubtree;
    if (!waitsOnDevice(height)) engine_.write(left, values_.extract(waitingName(height)).mapped());
    raiseTo(engine_, left, big(hashes_[hashes_.size() - 1 - height]), subtreeSpectrum, cube_);
    engine_.transform(subtreeSpectrum, left);
    engine_.multiply(newestSubtree, subtreeSpectrum);
  }

  if (top == hashes_.size()) {
    addMiddle(engine_.read(newestSubtree));
  } else if (waitsOnDevice(top)) {
    engine_.copy(waitingReg(top), newestSubtree);
  } else {
    values_[waitingName(top)] = engine_.read(newestSubtree);
  }
}

void ProofBuilder::addMiddle(mpz_class middle) {
  hashes_.push_back(chain_.next(middle));
  values_[middleName(hashes_.size())] = std::move(middle);
}

Check ProofBuilder::check(const Hurry& /*hurry*/) {
  Check result{.verdict = Verdict::verified, .state = {.position = done_, .values = values_}};
  for (u32 height = 0; done_ < total_ && waitsOnDevice(height); ++height) {
    if ((takenInLevel() >> height) % 2 != 0)
      result.state.values[waitingName(height)] = engine_.read(waitingReg(height));
  }
  if (std::ranges::any_of(result.state.values, [](const auto& entry) { return entry.second == 0; })) {
    result.verdict = Verdict::corrupt;
  }
  return result;
}

std::vector<mpz_class> ProofBuilder::middles(const Snapshot& state) {
  std::vector<mpz_class> found;
  while (state.values.contains(middleName(found.size() + 1)))
    found.push_back(state.value(middleName(found.size() + 1)));
  return found;
}

}  // namespace nightjar
