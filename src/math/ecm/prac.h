// Montgomery's PRAC ("Evaluating recurrences of form X(m+n) = f(X(m), X(n), X(m-n)) via Lucas chains", 1992): a short
// way to a prime multiple of a point, when points can be added only if their difference is at hand.
//
// It keeps points A, B and C = A - B, and numbers d and e, such that dA + eB is the wanted multiple. It starts from
// A = 2P and B = C = P, shrinks d and e to 1, and ends with A + B. Of his nine rules, the five with thirds and sixths
// are left out: trying more starts gains as much, and needs fewer registers.
#pragma once

#include <utility>

#include "base/types.h"

namespace nightjar {

constexpr u32 productsToAdd = 6;
constexpr u32 productsToDouble = 5;

enum class PracStep {
  swap,             // A and B
  subtract,         // (B, C) = (A + B, B)
  halveDifference,  // (A, B) = (2A, A + B)
  halveD,           // (A, C) = (2A, A + C)
  halveE,           // (B, C) = (2B, C - B)
};

// Visits the steps between the first doubling and the last addition. `start` lies between prime / 2 and prime.
template <class Visit>
void forEachPracStep(u64 prime, u64 start, Visit visit) {
  for (u64 d = prime - start, e = 2 * start - prime; d != e;) {
    if (d < e) {
      std::swap(d, e);
      visit(PracStep::swap);
    }
    if (d <= 4 * e) {
      d -= e;
      visit(PracStep::subtract);
    } else if ((d - e) % 2 == 0) {
      d = (d - e) / 2;
      visit(PracStep::halveDifference);
    } else if (d % 2 == 0) {
      d /= 2;
      visit(PracStep::halveD);
    } else {
      e /= 2;
      visit(PracStep::halveE);
    }
  }
}

struct PracChain {
  u64 start = 0;
  u32 products = 0;
};

// For an odd prime.
PracChain shortestPracChain(u64 prime);

}  // namespace nightjar
