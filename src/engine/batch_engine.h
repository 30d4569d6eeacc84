// Arithmetic modulo 2^p - 1 on many residues at once. A register holds one residue in each lane, and all lanes take the
// same steps. As with Engine, calls only queue work; read and health wait for it.
//
// A GPU keeps registers wholly or partly transformed, so the sums in a product's operands cost nothing but headroom,
// which the engine allows for by itself.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace nightjar {

// A register, or the sum or difference of two different ones: first + sign * second.
struct Operand {
  Operand(Reg alone) : first(alone), second(alone) {}
  Operand(Reg first, i32 sign, Reg second) : first(first), second(second), sign(sign) {}

  Reg first;
  Reg second;
  i32 sign = 0;  // 1, -1, or 0 for `first` alone

  bool reads(Reg x) const { return x == first || x == second; }
  bool operator==(const Operand&) const = default;
};

inline Operand operator+(Reg a, Reg b) { return {a, 1, b}; }
inline Operand operator-(Reg a, Reg b) { return {a, -1, b}; }

// out = left * right. `out` may be among the registers that it reads.
struct Product {
  Reg out;
  Operand left;
  Operand right;

  bool isSquare() const { return left == right; }
  bool reads(Reg x) const { return left.reads(x) || right.reads(x); }

  // Whether their order matters.
  bool clashesWith(const Product& other) const { return out == other.out || reads(other.out) || other.reads(out); }
};

class BatchEngine {
 public:
  virtual ~BatchEngine() = default;

  virtual u32 exponent() const = 0;
  virtual u32 words() const = 0;  // the transform length; 0 where there is no transform
  virtual u32 lanes() const = 0;  // as many as were asked for

  virtual void write(Reg x, std::span<const mpz_class> values) = 0;  // one for each lane, in [0, 2^p)
  virtual std::vector<mpz_class> read(Reg x) = 0;                    // in [0, 2^p - 1); the register stays as it is

  // As if one product after another. A program may be of any length, and need not outlive the call. It reads only
  // registers that have been given a value.
  virtual void run(std::span<const Product> program) = 0;

  // Covers all lanes since the previous call. Also the way to wait for queued work.
  virtual Health health() = 0;
};

// How many products at the start of a program may run in any order, or at once: none of them reads or writes the output
// of another. At least 1, unless the program is empty.
std::size_t independentProducts(std::span<const Product> program, std::size_t most);

struct BatchNeeds {
  u32 registers = 3;  // at least 3
  u32 lanes = 1;
};

struct BatchEstimate {
  u32 words = 0;
  u32 fillingLanes = 1;          // the fewest that keep the device busy; multiples of it waste nothing
  u64 mostLanes = 0;             // that fit the memory that is left, each with the registers that were asked for
  double secondsPerProduct = 0;  // for each lane of a busy device
};

// One way to make an engine for certain needs. Only `create` builds or allocates anything.
struct BatchOffer {
  std::string name;  // for the log
  BatchEstimate estimate;
  std::function<std::unique_ptr<BatchEngine>()> create;
};

}  // namespace nightjar
