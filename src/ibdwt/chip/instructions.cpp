#include "ibdwt/chip/instructions.h"

#include <algorithm>
#include <optional>

namespace nightjar {
namespace {

constexpr std::size_t lookAhead = 16;  // products

// Brings forward the first product that reads `held`, if it may pass those before it.
void hoistReader(std::span<Product> next, Reg held) {
  const auto reader = std::ranges::find_if(next, [&](const Product& each) { return each.reads(held); });
  if (reader == next.end()) return;
  if (std::none_of(next.begin(), reader, [&](const Product& earlier) { return earlier.clashesWith(*reader); }))
    std::rotate(next.begin(), reader, reader + 1);
}

Instruction encode(const Product& product, std::optional<Reg> held) {
  const bool swaps = held && !product.left.reads(*held) && product.right.reads(*held);
  const Operand& left = swaps ? product.right : product.left;
  const Operand& right = swaps ? product.left : product.right;
  const bool backwards = left.sign != 0 && held == left.second;
  Instruction now{.out = product.out,
                  .a = backwards ? left.second : left.first,
                  .b = backwards ? left.first : left.second,
                  .c = right.first,
                  .d = right.second};
  if (held != now.a) now.flags |= Instruction::loadsA;
  if (left.sign != 0)
    now.flags |= left.sign > 0 ? Instruction::plusB : backwards ? Instruction::fromB : Instruction::minusB;
  now.flags |= product.isSquare() ? Instruction::squared
               : right.sign == 0  ? Instruction::timesC
               : right.sign > 0   ? Instruction::timesSum
                                  : Instruction::timesDifference;
  return now;
}

// Any register may be read once the launch has ended.
void markStores(std::span<Instruction> program, u32 registers) {
  std::vector<bool> wanted(registers, true);
  for (auto now = program.rbegin(); now != program.rend(); ++now) {
    if (wanted.at(static_cast<u32>(now->out))) now->flags |= Instruction::stores;
    wanted.at(static_cast<u32>(now->out)) = false;
    const auto loads = [&](Reg x, u32 flags) {
      if ((now->flags & flags) != 0) wanted.at(static_cast<u32>(x)) = true;
    };
    loads(now->a, Instruction::loadsA);
    loads(now->b, Instruction::plusB | Instruction::minusB | Instruction::fromB);
    loads(now->c, Instruction::timesC | Instruction::timesSum | Instruction::timesDifference);
    loads(now->d, Instruction::timesSum | Instruction::timesDifference);
  }
}

}  // namespace

std::vector<Instruction> instructionsFor(std::span<const Product> products, u32 registers) {
  std::vector<Product> order(products.begin(), products.end());
  std::vector<Instruction> program;
  program.reserve(order.size());
  std::optional<Reg> held;
  for (std::span rest(order); !rest.empty(); rest = rest.subspan(1)) {
    if (held) hoistReader(rest.first(std::min(rest.size(), lookAhead)), *held);
    program.push_back(encode(rest.front(), held));
    held = rest.front().out;
  }
  markStores(program, registers);
  return program;
}

}  // namespace nightjar
