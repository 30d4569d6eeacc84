#include "engine/gmp_batch_engine.h"

#include "math/mersenne.h"

namespace nightjar {

GmpBatchEngine::GmpBatchEngine(u32 exponent, const BatchNeeds& needs, mpz_class divisor)
    : exponent_(exponent), lanes_(needs.lanes), divisor_(std::move(divisor)), registers_(needs.registers) {}

void GmpBatchEngine::write(Reg x, std::span<const mpz_class> values) {
  at(x).resize(lanes_);
  for (u32 lane = 0; lane < lanes_; ++lane) at(x)[lane] = reduced(values[lane]);
}

void GmpBatchEngine::run(std::span<const Product> program) {
  for (const Product& product : program) {
    for (u32 lane = 0; lane < lanes_; ++lane) {
      mpz_class value = valueOf(product.left, lane);
      value *= product.isSquare() ? value : valueOf(product.right, lane);
      at(product.out).resize(lanes_);
      at(product.out)[lane] = reduced(std::move(value));
    }
  }
}

mpz_class GmpBatchEngine::valueOf(const Operand& operand, u32 lane) {
  return at(operand.first).at(lane) + operand.sign * at(operand.second).at(lane);
}

mpz_class GmpBatchEngine::reduced(mpz_class value) const {
  if (divisor_ == 0) return reduce(std::move(value), exponent_);
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), divisor_.get_mpz_t());
  return value;
}

}  // namespace nightjar
