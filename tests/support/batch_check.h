// Holds any BatchEngine against GMP, on random residues and random programs.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "engine/gmp_batch_engine.h"
#include "math/mersenne.h"

namespace nightjar {

// Has every kind of operand, squares, and outputs among their own operands.
inline std::vector<Product> randomProgram(u32 registers, u32 length, std::mt19937& random) {
  const auto below = [&](u32 limit) { return static_cast<u32>(random() % limit); };
  const auto operand = [&]() -> Operand {
    const u32 first = below(registers);
    const Reg second{(first + 1 + below(registers - 1)) % registers};
    const i32 sign = static_cast<i32>(below(3)) - 1;
    return sign == 0 ? Operand(Reg{first}) : Operand(Reg{first}, sign, second);
  };
  std::vector<Product> program;
  for (u32 i = 0; i < length; ++i) {
    const Operand left = operand();
    program.push_back({Reg{below(registers)}, left, below(3) == 0 ? left : operand()});
  }
  return program;
}

// Runs programs of 1, 0 and `length` products, and compares all registers before and after each.
inline void expectSameAsGmp(BatchEngine& engine, u32 registers, u32 length = 40) {
  const u32 exponent = engine.exponent();
  GmpBatchEngine oracle(exponent, {.registers = registers, .lanes = engine.lanes()});
  const auto expectSame = [&](const char* when) {
    for (u32 x = 0; x < registers; ++x) {
      const std::vector<mpz_class> found = engine.read(Reg{x});
      const std::vector<mpz_class> expected = oracle.read(Reg{x});
      ASSERT_EQ(found.size(), expected.size());
      for (u32 lane = 0; lane < engine.lanes(); ++lane)
        ASSERT_TRUE(found[lane] == expected[lane])
            << "M" << exponent << when << ", register " << x << ", lane " << lane;
    }
  };

  gmp_randclass bits(gmp_randinit_default);
  const std::vector<mpz_class> edges{0, 1, mersenne(exponent) - 1, mersenne(exponent)};
  for (u32 x = 0; x < registers; ++x) {
    std::vector<mpz_class> values(engine.lanes());
    for (mpz_class& value : values) value = bits.get_z_bits(exponent);
    if (x < edges.size() && x + 1 < values.size()) values[x + 1] = edges[x];
    engine.write(Reg{x}, values);
    oracle.write(Reg{x}, values);
  }
  expectSame(" as written");

  std::mt19937 random(exponent);
  for (const u32 products : {1U, 0U, length}) {
    const std::vector<Product> program = randomProgram(registers, products, random);
    engine.run(program);
    oracle.run(program);
    expectSame(products == length ? " after a long program" : " after a short program");
  }
  const Health health = engine.health();
  EXPECT_TRUE(health.sound()) << "M" << exponent << ": round-off " << health.roundoff;
}

}  // namespace nightjar
