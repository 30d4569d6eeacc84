#include "app/gmp_memory.h"

#include <cstdlib>

#include "math/big.h"

namespace nightjar {

void onGmpOutOfMemory(void (*end)()) {
  static void (*handler)() = nullptr;
  handler = end;
  static constexpr auto checked = [](void* block) {
    if (block == nullptr) handler();
    return block;
  };
  mp_set_memory_functions([](std::size_t size) { return checked(std::malloc(size)); },
                          [](void* block, std::size_t, std::size_t size) { return checked(std::realloc(block, size)); },
                          nullptr);
}

}  // namespace nightjar
