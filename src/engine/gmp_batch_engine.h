// The BatchEngine on GMP: exact and slow, and the oracle for every other.
#pragma once

#include "engine/batch_engine.h"

namespace nightjar {

class GmpBatchEngine : public BatchEngine {
 public:
  // With a `divisor` of 2^p - 1, all values are reduced modulo that.
  GmpBatchEngine(u32 exponent, const BatchNeeds& needs, mpz_class divisor = 0);

  u32 exponent() const override { return exponent_; }
  u32 words() const override { return 0; }
  u32 lanes() const override { return lanes_; }
  void write(Reg x, std::span<const mpz_class> values) override;
  std::vector<mpz_class> read(Reg x) override { return at(x); }
  void run(std::span<const Product> program) override;
  Health health() override { return {}; }

 private:
  std::vector<mpz_class>& at(Reg x) { return registers_.at(static_cast<u32>(x)); }
  mpz_class valueOf(const Operand& operand, u32 lane);
  mpz_class reduced(mpz_class value) const;

  u32 exponent_;
  u32 lanes_;
  mpz_class divisor_;
  std::vector<std::vector<mpz_class>> registers_;  // empty until given a value, so that reading one too soon throws
};

}  // namespace nightjar
