#include "engine/known_answer.h"
#include "support/batch_check.h"

namespace nightjar {
namespace {

constexpr Reg a{0}, b{1}, c{2}, d{3};

class WrongInLastLane : public GmpBatchEngine {
 public:
  using GmpBatchEngine::GmpBatchEngine;

  std::vector<mpz_class> read(Reg x) override {
    std::vector<mpz_class> values = GmpBatchEngine::read(x);
    values.back() ^= 1;
    return values;
  }
};

}  // namespace

TEST(GmpBatchEngine, EachLaneTakesTheProductsInOrder) {
  GmpBatchEngine engine(61, {.lanes = 2});
  engine.write(a, std::vector<mpz_class>{5, 3});
  engine.write(b, std::vector<mpz_class>{2, 4});
  engine.run(std::vector<Product>{{c, a + b, a - b}, {a, a, c}, {b, b - c, b - c}});
  EXPECT_EQ(engine.read(a), (std::vector<mpz_class>{105, mersenne(61) - 21}));
  EXPECT_EQ(engine.read(b), (std::vector<mpz_class>{361, 121}));
}

TEST(BatchEngine, ProductsAreIndependentUntilOneTouchesTheOutputOfAnother) {
  const auto count = [](const std::vector<Product>& program) { return independentProducts(program, 8); };
  EXPECT_EQ(count({{a, a, c}, {b, b + c, c}, {d, c, c}}), 3);
  EXPECT_EQ(count({{a, c, c}, {b, c - a, c}}), 1);
  EXPECT_EQ(count({{a, c, c + b}, {b, c, c}}), 1);
  EXPECT_EQ(count({{a, c, c}, {a, d, d}}), 1);
  EXPECT_EQ(count({}), 0);
}

TEST(BatchEngine, TheKnownAnswerTellsARightEngineFromOneWithAWrongLane) {
  for (const u32 exponent : {1009U, 4073U}) {
    GmpBatchEngine right(exponent, {.lanes = 5});
    EXPECT_TRUE(checkKnownAnswer(right).passed());
    WrongInLastLane wrong(exponent, {.lanes = 5});
    EXPECT_FALSE(checkKnownAnswer(wrong).passed());
  }
}

}  // namespace nightjar
