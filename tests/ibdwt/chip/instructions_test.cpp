// What the instructions spare. The engine's tests show that they compute the right thing.
#include "ibdwt/chip/instructions.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace nightjar {
namespace {

auto countOf(const std::vector<Instruction>& program, u32 flag) {
  return std::ranges::count_if(program, [&](const Instruction& each) { return (each.flags & flag) != 0; });
}

TEST(Instructions, APointAdditionKeepsThreeResultsInItsThreadsAndNeverStoresTwo) {
  const Reg x0{0}, z0{1}, x1{2}, z1{3}, xBetween{4}, zBetween{5}, u{6}, v{7}, x{8}, z{9};
  const std::vector<Product> addition{{u, x0 - z0, x1 + z1}, {v, x0 + z0, x1 - z1}, {x, u + v, u + v},
                                      {z, u - v, u - v},     {x, zBetween, x},      {z, xBetween, z}};
  const std::vector<Instruction> program = instructionsFor(addition, 10);
  EXPECT_EQ(countOf(program, Instruction::loadsA), 3);
  EXPECT_EQ(countOf(program, Instruction::stores), 4);
}

TEST(Instructions, AccumulatorsThatTakeTurnsAreServedInRuns) {
  std::vector<Product> products;
  products.reserve(200);
  for (u32 i = 0; i < 200; ++i) products.push_back({Reg{i % 2}, Reg{i % 2}, Reg{2} - Reg{3 + i % 7}});
  const std::vector<Instruction> program = instructionsFor(products, 10);
  EXPECT_EQ(program.size(), products.size());
  EXPECT_LT(countOf(program, Instruction::loadsA), 20);
  EXPECT_LT(countOf(program, Instruction::stores), 20);
}

}  // namespace
}  // namespace nightjar
