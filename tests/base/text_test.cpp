#include "base/text.h"

#include <gtest/gtest.h>

namespace nightjar {
namespace {

using namespace std::string_view_literals;

TEST(Text, CountsAreReadAsPeopleAbbreviateThem) {
  for (const char* million : {"1000000", "1e6", "1E+6", "1M", "1m", "1000k", "0.001G"}) {
    EXPECT_EQ(parseCount(million), 1'000'000U) << million;
  }
  EXPECT_EQ(parseCount("2.5G"), 2'500'000'000U);
  for (const char* bad : {"", "k", "1.000", "1.5", "1.0005k", "-1k", "1e30", "1e3k", "inf", "1 M", "1MB"}) {
    EXPECT_FALSE(parseCount(bad)) << bad;
  }
}

TEST(Text, LinesKeepEveryKindOfEnding) {
  EXPECT_EQ(splitLines("a\r\nb\n\nc\rd"), (std::vector{"a\r\n"sv, "b\n"sv, "\n"sv, "c\r"sv, "d"sv}));
}

TEST(Text, TrimDropsInvisibleCharactersButNoLetter) { EXPECT_EQ(trim("\uFEFF \tvoil\u00E0\u00A0\r\n"), "voil\u00E0"); }

TEST(Text, OtherEncodingsAreNamedWithTheirLine) {
  EXPECT_FALSE(encodingProblem("Zo\u00EB \U0001F600\n"));
  EXPECT_NE(encodingProblem("\xFF\xFEP\0R\0"sv).value_or("").find("UTF-16"), std::string::npos);
  EXPECT_NE(encodingProblem("a\nZo\xEB\n").value_or("").find("line 2"), std::string::npos);
}

TEST(Text, AnExcerptEndsOnAWholeCharacter) {
  EXPECT_EQ(excerpt(std::string(119, 'a') + "\u00EB"), "'" + std::string(119, 'a') + "...'");
}

}  // namespace
}  // namespace nightjar
