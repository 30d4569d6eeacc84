#include "base/chore_thread.h"

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>
#include <vector>

namespace nightjar {

TEST(ChoreThread, KeepsTheOrderAndReportsAFailureOnceWithoutDroppingLaterChores) {
  std::vector<int> seen;
  ChoreThread worker;
  for (int i = 0; i < 100; ++i) {
    worker.post([&seen, i] {
      seen.push_back(i);
      if (i == 50) throw std::runtime_error("chore");
    });
  }
  EXPECT_THROW(worker.drain(), std::runtime_error);
  EXPECT_NO_THROW(worker.drain());
  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen, expected);
}

}  // namespace nightjar
