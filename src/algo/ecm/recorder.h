// Turns straight-line arithmetic into programs for a BatchEngine, and looks after its registers and its spare lane.
#pragma once

#include "engine/batch_engine.h"

namespace nightjar {

// A register, which is free again when the last copy of this goes. So copying a value costs no arithmetic.
using Value = std::shared_ptr<const Reg>;

// Must outlive its values.
class Recorder {
 public:
  // Lanes beyond the first `curves` repeat the first.
  Recorder(BatchEngine& engine, u32 registers, u32 curves);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  u32 exponent() const { return engine_.exponent(); }

  Value load(std::vector<mpz_class> values);  // one for each curve
  Value one() { return load(std::vector<mpz_class>(curves_, 1)); }
  std::vector<mpz_class> fetch(const Value& value);

  Value product(const Operand& left, const Operand& right);
  Value square(const Operand& operand) { return product(operand, operand); }

  // These work in place, unless the value has copies.
  void replace(Value& value, const Operand& left, const Operand& right);
  void multiply(Value& value, const Operand& by) { replace(value, *value, by); }

  u64 products() const { return products_; }  // so far

  // Hands what is recorded to the engine, once that has ended the last program. So the host stays one program ahead.
  void flush();

  // Whether the duplicate lanes have agreed with the first in every fetch.
  bool consistent() const { return consistent_; }

  // Since the last call. Waits for the engine.
  Health health();

 private:
  Value allocate();
  void wait();

  BatchEngine& engine_;
  u32 curves_;
  std::vector<Reg> registers_;
  std::vector<const Reg*> free_;
  std::vector<Product> program_;
  u64 products_ = 0;
  bool consistent_ = true;
  Health health_;
};

}  // namespace nightjar
