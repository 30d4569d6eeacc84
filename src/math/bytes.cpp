// On a little-endian host GMP's limbs already are the bytes. mpz_import and mpz_export would go a byte at a time.
#include "math/bytes.h"

#include <bit>
#include <cstring>
#include <stdexcept>

namespace nightjar {

static_assert(std::endian::native == std::endian::little && GMP_NAIL_BITS == 0);

std::string_view viewBytes(const mpz_class& value) {
  if (value == 0) return {};
  return {reinterpret_cast<const char*>(mpz_limbs_read(value.get_mpz_t())), mpz_sizeinbase(value.get_mpz_t(), 256)};
}

std::string toBytes(const mpz_class& value, std::size_t size) {
  const std::string_view digits = viewBytes(value);
  if (value < 0 || digits.size() > size) throw std::invalid_argument("the value does not fit its bytes");
  std::string bytes;
  bytes.reserve(size);
  bytes.append(digits).resize(size);
  return bytes;
}

mpz_class fromBytes(std::string_view bytes) {
  mpz_class value;
  if (bytes.empty()) return value;
  const auto count = static_cast<mp_size_t>(ceilDiv(bytes.size(), sizeof(mp_limb_t)));
  mp_limb_t* limbs = mpz_limbs_write(value.get_mpz_t(), count);
  limbs[count - 1] = 0;
  std::memcpy(limbs, bytes.data(), bytes.size());
  mpz_limbs_finish(value.get_mpz_t(), count);
  return value;
}

mpz_class bitsFrom(const mpz_class& value, u64 lowest, u32 count) {
  const std::string_view bytes = viewBytes(value);
  if (lowest / 8 >= bytes.size()) return 0;
  mpz_class bits = fromBytes(bytes.substr(lowest / 8, count / 8 + 2)) >> static_cast<u32>(lowest % 8);
  mpz_fdiv_r_2exp(bits.get_mpz_t(), bits.get_mpz_t(), count);
  return bits;
}

}  // namespace nightjar
