#include "math/bytes.h"

#include <gtest/gtest.h>

namespace nightjar {
namespace {

TEST(Bytes, AgreeWithGmpAtEveryLength) {
  gmp_randclass random(gmp_randinit_default);
  for (u32 bits = 0; bits < 200; ++bits) {
    const mpz_class value = random.get_z_bits(bits);
    std::string expected(residueWordBytes(bits), '\0');
    mpz_export(expected.data(), nullptr, -1, 1, 0, 0, value.get_mpz_t());
    EXPECT_EQ(toBytes(value, expected.size()), expected);
    EXPECT_EQ(fromBytes(expected), value);
  }
}

TEST(Bytes, AValueThatDoesNotFitIsNeverCut) {
  EXPECT_THROW(toBytes(256, 1), std::invalid_argument);
  EXPECT_THROW(toBytes(-1, 8), std::invalid_argument);
}

}  // namespace
TEST(Bytes, BitsFromAnyPlace) {
  const mpz_class value("123456789abcdef0fedcba9876543210f", 16);
  for (u32 lowest = 0; lowest < 150; ++lowest) {
    for (const u32 count : {1U, 7U, 8U, 15U, 70U}) {
      EXPECT_EQ(bitsFrom(value, lowest, count), (value >> lowest) % (mpz_class(1) << count));
    }
  }
}

}  // namespace nightjar
