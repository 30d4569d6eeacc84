// A set of odd numbers from one range, a bit each.
#pragma once

#include <bit>
#include <vector>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

class OddSet {
 public:
  OddSet() = default;
  OddSet(u64 from, u64 to, const mpz_class& bits = 0);  // for the range (from, to]
  static OddSet ofPrimes(u64 from, u64 to);

  u64 from() const { return from_; }
  u64 to() const { return to_; }
  mpz_class bits() const;  // bit i stands for the i-th odd number of the range

  // `number` must be odd. Only `insert` needs it to lie in the range.
  bool contains(u64 number) const { return spans(number) && (words_[index(number) / 64] & mask(number)) != 0; }
  void insert(u64 number) { words_[index(number) / 64] |= mask(number); }
  void erase(u64 number) {
    if (spans(number)) words_[index(number) / 64] &= ~mask(number);
  }
  u64 size() const;

  // In rising order. `visit` may change the set; what it erases is not visited.
  template <class Visit>
  void forEach(Visit visit) const {
    for (u64 i = 0; i < words_.size(); ++i) {
      for (u64 ahead = ~u64{0}; (words_[i] & ahead) != 0;) {
        const int bit = std::countr_zero(words_[i] & ahead);
        ahead = ~u64{1} << bit;
        visit(((from_ + 1) | 1) + 2 * (64 * i + static_cast<u64>(bit)));
      }
    }
  }

 private:
  bool spans(u64 number) const { return number > from_ && number <= to_; }
  u64 index(u64 number) const { return (number - from_ - 1) / 2; }
  u64 mask(u64 number) const { return u64{1} << (index(number) % 64); }

  u64 from_ = 0, to_ = 0;
  std::vector<u64> words_;
};

}  // namespace nightjar
