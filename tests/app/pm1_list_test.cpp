#include "app/pm1_list.h"

#include "base/embedded.h"
#include "support/expect_error.h"
#include "support/task_folder.h"

namespace nightjar {

using Pm1List = TaskFolder;

TEST_F(Pm1List, FindsTheListedFactorsByEachMethodAndWithOneBuffer) {
  std::vector<Pm1Case> cases = parsePm1List(embeddedFile("test-pm1/pm1-small.csv"), "small");
  std::erase_if(cases, [](const Pm1Case& row) { return row.exponent > 10'000; });
  for (const auto& [method, bytes] : {std::pair{Options::Stage2::paired, 1U << 30},
                                      {Options::Stage2::poly, 1U << 30},
                                      {Options::Stage2::paired, 9900U}}) {
    options.stage2 = method;
    engines = FaultyEngineSource(options.maxAllocBytes = bytes);
    std::size_t reported = 0;
    inContext([&](const Context& context) {
      runPm1List(context, cases, [&](const Pm1Case& row, const std::string& miss) {
        EXPECT_EQ(row.exponent, cases.at(reported++).exponent);
        EXPECT_EQ(miss, "") << row.exponent;
      });
    });
    EXPECT_EQ(reported, 20);
  }
  EXPECT_TRUE(logged.has("P2 plan: poly") && logged.has(" 1 buffers"));
  EXPECT_TRUE(allFiles().empty());
}

TEST_F(Pm1List, ObeysASepLineAndTheOrderOfTheHeadings) {
  for (const char* text :
       {"note,b2,b1,factor,exponent\na; b,6,4,233,29\n", "note,b2,b1,factor,exponent\n\"a, b\",6,4,233,29\n",
        "sep=;\r\n29;233;4;6\r\n", "\xEF\xBB\xBF\"sep=|\"\nnote|B2|b1|Factor|exponent\na, b|6|4|233|29\n",
        "sep=\t\n\tfactor\texponent\tb1\tb2\n\t233\t29\t4\t6\n"}) {
    const auto cases = parsePm1List(text, "f");
    ASSERT_EQ(cases.size(), 1);
    EXPECT_TRUE(cases[0].exponent == 29 && cases[0].factor == 233 && cases[0].bounds == (Bounds{4, 6})) << text;
  }
}

TEST_F(Pm1List, ReadsWhatSpreadsheetsSaveAndNamesABadLine) {
  const auto cases =
      parsePm1List("\xEF\xBB\xBF\"Exponent\";factor;B1;B2\r\n# note\r\n;;;\r\n 29 ;\"233\";04;0;1;long run", "f");
  ASSERT_EQ(cases.size(), 1);
  EXPECT_TRUE(cases[0].exponent == 29 && cases[0].factor == 233 && cases[0].longRun);
  EXPECT_EQ(cases[0].bounds, (Bounds{4, 4}));
  expectError(Status::usage, "f, line 2: the factor is", [] { parsePm1List("\n29,2.33E+2,4,4", "f"); });
  EXPECT_EQ(parsePm1List("29,233,1E+03,2.5E+04", "f").at(0).bounds, (Bounds{1000, 25000}));
  expectError(Status::usage, "B1 is '4.000'", [] { parsePm1List("29;233;4.000;9000", "f"); });
  expectError(Status::usage, "B1 is '4,000'", [] { parsePm1List("29,233,\"4,000\",9000", "f"); });
  expectError(Status::usage, "no column is headed b2", [] { parsePm1List("exponent,factor,b1\n29,233,4", "f"); });
  expectError(Status::usage, "line 1: B2 is", [] { parsePm1List("29,233,4", "f"); });
  expectError(Status::usage, "f, line 2", [] { parsePm1List("29,233,4,4\n#VALUE!,233,4,4", "f"); });
  expectError(Status::usage, "out of range", [] { parsePm1List("4294967325,233,4,4", "f"); });
  expectError(Status::usage, "prime", [] { parsePm1List("28,29,4,4", "f"); });
  expectError(Status::usage, "no cases", [] { parsePm1List("exponent,factor,b1,b2\n", "f"); });
  EXPECT_EQ(parsePm1List(embeddedFile("test-pm1/pm1-large.csv"), "large").size(), 120);
}

}  // namespace nightjar
