#include "base/chore_thread.h"

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>
#include <vector>

namespace nightjar {

TEST(ChoreThread, KeepsTheOrderAndRunsNothingBetweenAFailureAndItsReport) {
  std::vector<int> seen;
  ChoreThread thread;
  const auto postAll = [&] {
    for (int i = 0; i < 100; ++i) {
      thread.post([&seen, i] {
        seen.push_back(i);
        if (i == 50) throw std::runtime_error("chore");
      });
    }
  };
  EXPECT_THROW(postAll(), std::runtime_error);
  EXPECT_THROW(thread.drain(), std::runtime_error);
  thread.post([&] { seen.push_back(51); });
  thread.drain();
  std::vector<int> expected(52);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen, expected);
}

}  // namespace nightjar
