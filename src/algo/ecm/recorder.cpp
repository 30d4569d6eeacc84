#include "algo/ecm/recorder.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace nightjar {

Recorder::Recorder(BatchEngine& engine, u32 registers, u32 curves) : engine_(engine), curves_(curves) {
  for (u32 i = registers; i-- > 0;) registers_.push_back(Reg{i});
  for (const Reg& x : registers_) free_.push_back(&x);
}

Value Recorder::load(std::vector<mpz_class> values) {
  flush();
  values.resize(engine_.lanes(), mpz_class(values.front()));
  Value value = allocate();
  engine_.write(*value, values);
  return value;
}

std::vector<mpz_class> Recorder::fetch(const Value& value) {
  flush();
  std::vector<mpz_class> values = engine_.read(*value);
  const auto differs = [&](const mpz_class& duplicate) { return duplicate != values.front(); };
  if (std::any_of(values.begin() + curves_, values.end(), differs)) consistent_ = false;
  values.resize(curves_);
  return values;
}

Value Recorder::product(const Operand& left, const Operand& right) {
  Value out;
  replace(out, left, right);
  return out;
}

void Recorder::replace(Value& value, const Operand& left, const Operand& right) {
  if (value.use_count() != 1) value = allocate();
  program_.push_back({*value, left, right});
  ++products_;
}

void Recorder::flush() {
  if (program_.empty()) return;
  wait();
  engine_.run(program_);
  program_.clear();
}

Health Recorder::health() {
  wait();
  return std::exchange(health_, {});
}

Value Recorder::allocate() {
  if (free_.empty()) throw std::logic_error("ECM has asked for too few registers");
  const Reg* x = free_.back();
  free_.pop_back();
  return {x, [this](const Reg* unused) { free_.push_back(unused); }};
}

void Recorder::wait() { health_ = health_.worst(engine_.health()); }

}  // namespace nightjar
