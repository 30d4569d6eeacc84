#include "algo/proof_verifier.h"

#include "algo/powers.h"

namespace nightjar {
namespace {

constexpr Reg startReg{0};
constexpr Reg claimReg{1};
constexpr Reg middleReg{2};
constexpr Spectrum middleSpectrum{0};

}  // namespace

ProofVerifier::ProofVerifier(Engine& engine, std::span<const mpz_class> residues, const Snapshot* from)
    : engine_(engine), residues_(residues), hashes_(engine.exponent()) {
  if (from != nullptr && from->position > 0) {
    start_ = from->value("start");
    claim_ = from->value("claim");
    beginSquarings(from);
    return;
  }
  engine_.write(startReg, 3);
  engine_.write(claimReg, residues_[0]);
  hashes_.next(residues_[0]);
}

Progress ProofVerifier::progress() const {
  return squarings_ ? squarings_->progress() : Progress{0, proofSpan(engine_.exponent(), power())};
}

void ProofVerifier::advance(u64 steps) {
  if (squarings_) {
    squarings_->advance(steps);
    return;
  }
  halve();
  if (level_ < power()) return;
  start_ = engine_.read(startReg);
  claim_ = engine_.read(claimReg);
  beginSquarings(nullptr);
}

void ProofVerifier::halve() {
  // An odd span is first made even, by one more squaring.
  if (proofSpan(engine_.exponent(), level_) % 2 != 0) engine_.square(claimReg);
  const mpz_class& middle = residues_[++level_];
  const mpz_class hash = big(hashes_.next(middle));

  engine_.write(middleReg, middle);
  raiseTo(engine_, startReg, hash, middleSpectrum);
  engine_.transform(middleSpectrum, middleReg);
  engine_.multiply(startReg, middleSpectrum);

  raiseTo(engine_, middleReg, hash, middleSpectrum);
  engine_.transform(middleSpectrum, middleReg);
  engine_.multiply(claimReg, middleSpectrum);
}

void ProofVerifier::beginSquarings(const Snapshot* from) {
  const u64 span = proofSpan(engine_.exponent(), power());
  squarings_.emplace(engine_, Power{.start = start_, .steps = span, .block = rarelyCheckedBlock(span)}, from);
}

Check ProofVerifier::check(const Hurry& hurry) {
  if (!squarings_) return {.verdict = Verdict::unverified};
  Check result = squarings_->check(hurry);
  result.state.values["start"] = start_;
  result.state.values["claim"] = claim_;
  return result;
}

}  // namespace nightjar
