#include "math/pm1/power_smooth.h"

#include <bit>
#include <cmath>
#include <vector>

#include "math/primes.h"

namespace nightjar {
namespace {

// A product tree that is built as the factors arrive: level i holds a product of 2^i factors or none.
class BalancedProduct {
 public:
  void include(u64 factor) {
    partial_.push_back(big(factor));
    for (int merges = std::countr_zero(++count_); merges > 0; --merges) mergeLastTwo();
  }

  mpz_class take() {
    while (partial_.size() > 1) mergeLastTwo();
    return partial_.empty() ? mpz_class(1) : std::move(partial_.back());
  }

 private:
  void mergeLastTwo() {
    partial_[partial_.size() - 2] *= partial_.back();
    partial_.pop_back();
  }

  std::vector<mpz_class> partial_;
  u64 count_ = 0;
};

}  // namespace

mpz_class powerSmooth(u64 b1) { return powerSmoothRatio(1, b1); }

// Each prime power in (from, to] brings one more factor of its prime.
mpz_class powerSmoothRatio(u64 from, u64 to) {
  BalancedProduct product;
  forEachPrime(0, static_cast<u64>(std::sqrt(to)) + 1, [&](u64 prime) {
    for (u64 power = prime; power <= to / prime;) {
      power *= prime;
      if (power > from) product.include(prime);
    }
  });
  forEachPrime(from, to, [&](u64 prime) { product.include(prime); });
  return product.take();
}

}  // namespace nightjar
