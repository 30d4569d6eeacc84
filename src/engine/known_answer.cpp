#include "engine/known_answer.h"

#include "math/mersenne.h"

// GMP would need seconds for one full-size product. So the operands are sized for the last product to just fill the
// residue, which is then an exact integer and can be checked modulo a prime. It is rotated, to cross the wrap-around.
namespace nightjar {

KnownAnswer checkKnownAnswer(Engine& engine, const Needs& needs) {
  const u32 exponent = engine.exponent();
  const u32 spectra = std::min(needs.spectra, 2U);
  const u32 factors = 1U << spectra;
  const u32 bits = (exponent - 8) / 4 / factors;
  const auto shiftOfEach = static_cast<u32>(u64{exponent} * 3 / 8 / factors);
  const u64 shift = factors * shiftOfEach;
  const mpz_class prime = mersenne(61);
  const Reg x{0};

  gmp_randclass random(gmp_randinit_default);
  const mpz_class first = random.get_z_bits(bits);
  const mpz_class second = first / 3;
  if (spectra > 0) {
    engine.write(x, first << shiftOfEach);
    engine.transform(Spectrum{0}, x);
  }

  engine.write(x, second << shiftOfEach);
  mpz_class expected = second % prime;
  if (spectra > 1) {
    engine.transform(Spectrum{1}, x);
    engine.multiply(x, Spectrum{0});
    engine.multiplyByDifference(x, Spectrum{0}, Spectrum{1});
    expected *= first % prime * ((first - second) % prime);
  }
  if (spectra > 0) {
    engine.multiply(x, Spectrum{0});
    expected *= first % prime;
  }
  engine.square(x, 1, {.minusBit = static_cast<u32>(2 * shift + 1)});
  expected = expected * expected - 2;
  engine.square(x, 1, {.times = 3});
  expected = 3 * expected * expected;

  const mpz_class result = reduce(engine.read(x) << (exponent - static_cast<u32>(4 * shift % exponent)), exponent);
  const bool right = result % prime == expected % prime;
  engine.square(x, 8);
  return {right, engine.health()};
}

}  // namespace nightjar
