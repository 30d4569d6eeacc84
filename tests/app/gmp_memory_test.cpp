#include "app/gmp_memory.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <limits>

#include "math/big.h"
#include "support/child.h"

namespace nightjar {

const Role greedyGmp("greedy-gmp", [](const Arguments& /*arguments*/) {
  onGmpOutOfMemory([] { std::_Exit(7); });
  void* (*allocate)(std::size_t) = nullptr;
  mp_get_memory_functions(&allocate, nullptr, nullptr);
  allocate(std::numeric_limits<std::size_t>::max() / 2);
  return 0;
});

TEST(GmpMemory, RunningOutEndsTheProcessInOurWayAndNotByAnAbort) { EXPECT_EQ(greedyGmp.start({}).wait(), 7); }

}  // namespace nightjar
