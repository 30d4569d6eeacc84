// GF(q^2) on the host, as the numbers x + i y modulo q, for the tables of the exact parts.
#pragma once

#include "ibdwt/plan/parts.h"

namespace nightjar {

struct Gaussian {
  __extension__ using Wide = unsigned __int128;

  u64 q = 0;
  u64 x = 0, y = 0;  // below q

  bool operator==(const Gaussian&) const = default;

  Gaussian operator+(const Gaussian& b) const { return {q, (x + b.x) % q, (y + b.y) % q}; }
  Gaussian operator-(const Gaussian& b) const { return {q, (x + q - b.x) % q, (y + q - b.y) % q}; }
  Gaussian operator*(const Gaussian& b) const {
    return {q, static_cast<u64>((Wide{x} * b.x + Wide{q - y} * b.y) % q),
            static_cast<u64>((Wide{x} * b.y + Wide{y} * b.x) % q)};
  }

  Gaussian power(Wide exponent) const;

  static Gaussian real(u64 q, u64 n) { return {q, n % q}; }
  static Gaussian inverseOf(u64 q, u64 n) { return real(q, n).power(q - 2); }
};

// Like exp(-2 pi i / order). All orders take their roots from one generator, whose fourth root is -i. Modulo 2^k - 1
// its eighth root is (1 - i) / sqrt 2 for the sqrt 2 that is a power of two.
Gaussian firstRoot(const Part& part, u64 order);

// The residue of x that is nearest to zero.
inline i64 balanced(u64 x, u64 q) { return static_cast<i64>(x > q / 2 ? x - q : x); }

// A Constant of cl/ring/q.cl.
struct ShoupConstant {
  i32 value, ratio;
};
ShoupConstant shoupConstant(u64 x, u64 q);

}  // namespace nightjar
