#include "engine/known_answer.h"

#include "engine/batch_engine.h"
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

  const Health before = engine.health();  // asked first, so that read() gives even an unsound value
  const mpz_class result = reduce(engine.read(x) << (exponent - static_cast<u32>(4 * shift % exponent)), exponent);
  const bool right = result % prime == expected % prime;
  engine.square(x, 8);
  return {right, before.worst(engine.health())};
}

KnownAnswer checkKnownAnswer(BatchEngine& engine) {
  const u32 exponent = engine.exponent();
  const u32 shift = exponent / 8 * 7;
  const mpz_class prime = mersenne(61);
  const Reg a{0}, b{1}, c{2};

  gmp_randclass random(gmp_randinit_default);
  const mpz_class base = random.get_z_bits((exponent - 8) / 4);
  std::vector<mpz_class> first, second, expected;
  for (u32 lane = 0; lane < engine.lanes(); ++lane) {
    const mpz_class x = base / (lane + 1);
    const mpz_class y = x / 3;
    first.push_back(reduce(x << shift, exponent));
    second.push_back(reduce(y << shift, exponent));
    const mpz_class u = x % prime, v = y % prime;
    expected.push_back(powerModulo((u + v) * (u - v) + u * v, 2, prime));
  }
  engine.write(a, first);
  engine.write(b, second);
  engine.run(std::vector<Product>{{c, a + b, a - b}, {a, a, b}, {b, c + a, c + a}});

  const u32 back = exponent - static_cast<u32>(u64{4} * shift % exponent);
  std::vector<mpz_class> found = engine.read(b);
  for (mpz_class& value : found) value = reduce(value << back, exponent) % prime;
  engine.run(std::vector<Product>{{a, b, b}, {c, a, b}, {b, a + c, a + c}, {a, b - c, b + a}, {c, a - b, a - b}});
  return {found == expected, engine.health()};
}

}  // namespace nightjar
