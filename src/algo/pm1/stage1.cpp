#include "algo/pm1/stage1.h"

#include "math/pm1/power_smooth.h"

namespace nightjar {
namespace {

// CheckedPower keeps nothing in these between its calls.
constexpr Reg tableReg{2};
constexpr Spectrum baseSquared{0};

Power withOddPowers(Power power, const Needs& needs) {
  for (u32 i = 1; i < needs.spectra; ++i) power.oddPowers.push_back(Spectrum{i});
  return power;
}

}  // namespace

Power stage1Power(u32 exponent, u64 b1) { return powerOfThree(powerSmooth(b1) * big(2 * u64{exponent})); }

Power extensionPower(u64 fromB1, u64 toB1) { return powerOfThree(powerSmoothRatio(fromB1, toB1)); }

Needs Stage1Extension::needs(u64 steps, u64 spareSpectra) {
  constexpr u64 stepsToRepayOne = 500;
  u32 oddPowers = 1;
  while (u64{2} * oddPowers <= std::min({mostOddPowers, spareSpectra, steps / stepsToRepayOne})) oddPowers *= 2;
  Needs needs = CheckedPower::needs(steps);
  needs.spectra += oddPowers;
  return needs;
}

Stage1Extension::Stage1Extension(Engine& engine, const Needs& needs, const mpz_class& base, Power power,
                                 const Snapshot* from)
    : CheckedPower(engine, withOddPowers(std::move(power), needs), from) {
  engine.write(tableReg, base);
  engine.transform(Spectrum{1}, tableReg);
  engine.square(tableReg);
  engine.transform(baseSquared, tableReg);
  engine.write(tableReg, 1);
  engine.multiply(tableReg, Spectrum{1});
  baseArrived_ = engine.read(tableReg) == base;
  for (u32 i = 2; i < needs.spectra; ++i) {
    engine.multiply(tableReg, baseSquared);
    engine.transform(Spectrum{i}, tableReg);
  }
}

Check Stage1Extension::check(const Hurry& hurry) { return baseArrived_ ? CheckedPower::check(hurry) : Check{}; }

}  // namespace nightjar
