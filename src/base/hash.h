// Checksums and digests, from zlib and Libgcrypt.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/types.h"

struct gcry_md_handle;

namespace nightjar {

// Pass the CRC of the earlier bytes to continue it.
u32 crc32(std::string_view bytes, u32 earlier = 0);

// Hash::sha3().add(a).add(b).digest()
class Hash {
 public:
  static Hash sha3();  // SHA3-256
  static Hash md5();

  Hash& add(std::string_view bytes);
  std::string digest();  // raw bytes; ends the hash

 private:
  explicit Hash(int algorithm);

  int algorithm_;
  std::unique_ptr<gcry_md_handle, void (*)(gcry_md_handle*)> context_;
};

// Two lower-case digits a byte, in order.
std::string toHex(std::string_view bytes);

}  // namespace nightjar
