#include "ibdwt/chip/host_words.h"

#include <bit>
#include <cstring>

#include "math/mersenne.h"

namespace nightjar {

static_assert(std::endian::native == std::endian::little);

HostWords::HostWords(u32 exponent, u32 words, u32 wordBytes) : wordBytes_(wordBytes) {
  for (u64 word = 0; word <= words; ++word) starts_.push_back(static_cast<u32>(ceilDiv(word * exponent, words)));
}

// A word with its top bit set is taken as negative, and the next word, cyclically, makes up for it.
void HostWords::cut(std::span<std::byte> to, const mpz_class& value) const {
  const auto limb = [&](u32 index) { return mpz_getlimbn(value.get_mpz_t(), index); };
  bool borrowed = bitAt(value, starts_.back() - 1);
  for (std::size_t i = 0; i + 1 < starts_.size(); ++i) {
    const u32 from = starts_[i];
    const u32 above = 64 - (starts_[i + 1] - from);
    const u64 window = limb(from / 64) >> from % 64 | limb(from / 64 + 1) << 1 << (63 - from % 64);
    const i64 own = static_cast<i64>(window << above) >> above;
    const i64 word = own + (borrowed ? 1 : 0);
    std::memcpy(&to[i * wordBytes_], &word, wordBytes_);
    borrowed = own < 0;
  }
}

mpz_class HostWords::join(std::span<const std::byte> from) const {
  const u32 exponent = starts_.back();
  const u32 size = exponent / 64 + 2;
  mpz_class value;
  mp_limb_t* const limbs = mpz_limbs_write(value.get_mpz_t(), size);
  std::fill_n(limbs, size, 0);
  i64 carry = 0;
  for (std::size_t i = 0; i + 1 < starts_.size(); ++i) {
    i64 word = 0;
    std::memcpy(&word, &from[i * wordBytes_], wordBytes_);
    carry += wordBytes_ == 4 ? static_cast<i32>(word) : word;
    const u32 at = starts_[i];
    const u32 bits = starts_[i + 1] - at;
    const u64 own = static_cast<u64>(carry) & ((u64{1} << bits) - 1);
    limbs[at / 64] |= own << at % 64;
    limbs[at / 64 + 1] |= own >> 1 >> (63 - at % 64);
    carry >>= bits;
  }
  mpz_limbs_finish(value.get_mpz_t(), size);
  return reduce(value + signedBig(carry), exponent);  // 2^exponent = 1
}

}  // namespace nightjar
