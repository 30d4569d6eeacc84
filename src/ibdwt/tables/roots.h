// Tables of roots of unity for any element, in the form in which the kernels hold them.
#pragma once

#include <span>
#include <vector>

#include "ibdwt/tables/gaussian.h"

namespace nightjar {

using Table = std::vector<u64>;  // slices: entry by entry, and within an entry part by part

struct Root {
  enum Form {
    plain,
    nearOne,  // for mulNearOne
    divided,  // by the table's divisor
  };

  u64 power = 0;
  Form form = plain;
};

enum class Held { asFactors, asElems };  // which differ only in the exact fields

Table tabulate(std::span<const Part> parts, u32 order, const std::vector<Root>& roots, u32 divisor = 1,
               Held held = Held::asFactors);

inline Table tabulate(const Part& part, u32 order, const std::vector<Root>& roots, u32 divisor = 1,
                      Held held = Held::asFactors) {
  return tabulate(std::span(&part, 1), order, roots, divisor, held);
}

// The two components of an exact element or factor. Those of a field of one slice have 32 bits.
std::array<u64, 2> componentsOf(Field field, const Gaussian& z, Held held);

// The first `count` roots of an order.
std::vector<Root> firstRoots(u32 count);

// The number below `order` that is 1 modulo its power of two and -1 modulo its odd part.
u32 oddNegator(u32 order);

// Appends, for each root, the one whose conjugate is its inverse in a Mersenne field.
void appendBackward(std::vector<Root>& roots, u32 order);

}  // namespace nightjar
