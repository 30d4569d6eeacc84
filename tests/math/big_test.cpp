#include "math/big.h"

#include <gtest/gtest.h>

#include <limits>

namespace nightjar {

TEST(Big, SixtyFourBitsGoInAndComeOutWhole) {
  EXPECT_EQ(big(0), 0);
  EXPECT_EQ(big(~u64{0}).get_str(), "18446744073709551615");
  EXPECT_EQ(signedBig(std::numeric_limits<i64>::min()).get_str(), "-9223372036854775808");
  EXPECT_EQ(signedBig(4294967296).get_str(), "4294967296");

  const mpz_class value("50123456789abcdef", 16);
  EXPECT_EQ(low64(value), 0x0123456789abcdefU);
  EXPECT_EQ(low32(value), 0x89abcdefU);
  EXPECT_TRUE(bitAt(value, 66));
  EXPECT_FALSE(bitAt(value, 65));
  EXPECT_FALSE(bitAt(value, (u64{1} << 32) + 66));
}

}  // namespace nightjar
