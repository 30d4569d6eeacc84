#include "engine/batch_engine.h"

#include <algorithm>

namespace nightjar {

std::size_t independentProducts(std::span<const Product> program, std::size_t most) {
  std::size_t count = 0;
  for (; count < std::min(program.size(), most); ++count) {
    const Product& next = program[count];
    const auto clashes = [&](const Product& earlier) { return earlier.clashesWith(next); };
    if (std::ranges::any_of(program.first(count), clashes)) break;
  }
  return count;
}

}  // namespace nightjar
