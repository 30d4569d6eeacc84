// Between residues and their balanced words, on the host: a batch has thousands of short residues, for which the
// Packer's waits would cost far more than their words cost the bus.
#pragma once

#include <span>
#include <vector>

#include "math/big.h"

namespace nightjar {

class HostWords {
 public:
  // A word is stored in `wordBytes`, 4 or 8.
  HostWords(u32 exponent, u32 words, u32 wordBytes);

  std::size_t residueBytes() const { return (starts_.size() - 1) * wordBytes_; }

  void cut(std::span<std::byte> to, const mpz_class& value) const;  // in [0, 2^p)
  mpz_class join(std::span<const std::byte> from) const;            // the words need not be balanced

 private:
  std::vector<u32> starts_;  // the first bit of each word, then the exponent
  u32 wordBytes_;
};

}  // namespace nightjar
