// Tables of roots of unity in any number type. Doubles come from extended precision, so that each is rounded once.
#pragma once

#include <complex>
#include <vector>

#include "ibdwt/plan/number_type.h"

namespace nightjar {

using Precise = std::complex<long double>;
using Table = std::vector<u64>;  // the parts of the kernels' Factors or Elems

// exp(-2 pi i k / order)
Precise root(u64 k, u64 order);

struct Root {
  enum Form {
    plain,
    nearOne,  // for mulNearOne
    divided,  // by the table's divisor
  };

  u64 power = 0;
  Form form = plain;
};

enum class Held { asFactors, asElems };  // which differ only in the integer types

Table tabulate(NumberType type, u32 order, const std::vector<Root>& roots, u32 divisor = 1,
               Held held = Held::asFactors);

// The first `count` roots of an order.
std::vector<Root> firstRoots(u32 count);

// The number below `order` that is 1 modulo its power of two and -1 modulo its odd part.
u32 oddNegator(u32 order);

// Appends, for each root, the one whose conjugate is its inverse in an integer transform.
void appendBackward(std::vector<Root>& roots, u32 order);

// The SEVENTHS of cl/ring/integer_odd.cl.
Table seventhFactors(NumberType type);

}  // namespace nightjar
