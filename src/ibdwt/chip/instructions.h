// Turns products into the instructions of one launch, so as to spare memory: a result that the next instruction needs
// stays in its threads, and one that nothing else reads is never stored.
#pragma once

#include <array>

#include "engine/batch_engine.h"

namespace nightjar {

// The Instruction of cl/chip/operands.cl.
struct Instruction {
  enum Flags : u32 {
    loadsA = 1 << 0,  // without this, a is the result of the instruction before
    plusB = 1 << 1,
    minusB = 1 << 2,
    fromB = 1 << 3,  // b - a
    squared = 1 << 4,
    timesC = 1 << 5,
    timesSum = 1 << 6,         // c + d
    timesDifference = 1 << 7,  // c - d
    fromWords = 1 << 8,        // the result is replaced by the words in memory
    toWords = 1 << 9,          // its words go there
    stores = 1 << 10,
  };

  Reg out{}, a{}, b{}, c{}, d{};
  u32 flags = 0;
  std::array<u32, 2> unused{};
};

// They leave every register as the products would, though perhaps in another order.
std::vector<Instruction> instructionsFor(std::span<const Product> products, u32 registers);

}  // namespace nightjar
