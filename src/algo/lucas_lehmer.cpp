#include "algo/lucas_lehmer.h"

#include <algorithm>

#include "math/mersenne.h"

namespace nightjar {
namespace {

constexpr Reg termReg{0};

// A register of zeros leads to 0, -2, 2, 2, ..., and the first two of those have the right symbol.
bool isDeadTerm(const mpz_class& term, u32 exponent) {
  const mpz_class plusTwo = reduce(term + 2, exponent);
  return plusTwo <= 4 && low32(plusTwo) % 2 == 0;
}

}  // namespace

LucasLehmer::LucasLehmer(Engine& engine, u32 shift, const Snapshot* from) : engine_(engine), firstShift_(shift) {
  const u32 exponent = engine_.exponent();
  if (from != nullptr) {
    position_ = from->position;
    firstShift_ = static_cast<u32>(from->counter("shift"));
    if (position_ == exponent - 2) beforeLast_ = from->value("beforeLast");
  }
  const mpz_class doubling = powerModulo(2, position_, exponent);
  shift_ = static_cast<u32>(low64(doubling) * firstShift_ % exponent);
  const mpz_class first = 4;
  engine_.write(termReg, reduce((from != nullptr ? from->value("residue") : first) << shift_, exponent));
}

void LucasLehmer::advance(u64 steps) {
  const u32 exponent = engine_.exponent();
  const u64 total = progress().total;
  for (const u64 end = std::min(position_ + steps, total); position_ < end; ++position_) {
    if (position_ + 1 == total) beforeLast_ = term();
    shift_ = static_cast<u32>(u64{2} * shift_ % exponent);
    engine_.square(termReg, 1, {.minusBit = (shift_ + 1) % exponent});
  }
}

Check LucasLehmer::check(const Hurry& /*hurry*/) {
  const u32 exponent = engine_.exponent();
  const bool last = position_ == progress().total;
  Check result{.verdict = Verdict::unverified, .state = {.position = position_}};
  result.state.counters["shift"] = firstShift_;
  const mpz_class& residue = result.state.values["residue"] = term();
  result.state.res64 = res64(residue);
  if (last) result.state.values["beforeLast"] = beforeLast_;

  if (isDeadTerm(last ? beforeLast_ : residue, exponent)) result.verdict = Verdict::corrupt;
  result.audit = [exponent](const Snapshot& state) { return auditLucasLehmer(state, exponent); };
  return result;
}

std::optional<u64> LucasLehmer::peek() { return res64(term()); }

mpz_class LucasLehmer::term() {
  return reduce(engine_.read(termReg) << (engine_.exponent() - shift_), engine_.exponent());
}

bool auditLucasLehmer(const Snapshot& state, u32 exponent) {
  const mpz_class& residue = state.value("residue");
  if (state.position == exponent - 2) {
    // The CPU repeats the last step, so no dead card or bad transfer can claim a prime.
    const mpz_class& before = state.value("beforeLast");
    if (reduce(before * before - 2, exponent) != residue) return false;
  } else if (isDeadTerm(residue, exponent)) {
    return false;
  }
  // The symbol is 0 only if the term shares a factor with 2^p - 1, which is no sign of an error.
  const mpz_class lessTwo = residue - 2;
  return mpz_jacobi(lessTwo.get_mpz_t(), mersenne(exponent).get_mpz_t()) != 1;
}

}  // namespace nightjar
