#include "base/hash.h"

#include <gcrypt.h>
#include <zlib.h>

#include "base/error.h"

namespace nightjar {

u32 crc32(std::string_view bytes, u32 earlier) {
  if (bytes.empty()) return earlier;  // zlib takes a null pointer as a request to start again
  return static_cast<u32>(crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

Hash::Hash(int algorithm) : algorithm_(algorithm), context_(nullptr, gcry_md_close) {
  static const char* const version = gcry_check_version(nullptr);  // which also starts the library
  gcry_md_hd_t context = nullptr;
  if (const gcry_error_t error = gcry_md_open(&context, algorithm, 0)) {
    throw Error(Status::failed, "Libgcrypt {} cannot compute {}: {}", version, gcry_md_algo_name(algorithm),
                gcry_strerror(error));
  }
  context_.reset(context);
}

Hash Hash::sha3() { return Hash(GCRY_MD_SHA3_256); }

Hash Hash::md5() { return Hash(GCRY_MD_MD5); }

Hash& Hash::add(std::string_view bytes) {
  gcry_md_write(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Hash::digest() {
  return {reinterpret_cast<const char*>(gcry_md_read(context_.get(), algorithm_)), gcry_md_get_algo_dlen(algorithm_)};
}

std::string toHex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<u8>(byte));
  return hex;
}

}  // namespace nightjar
