// Any bytes are refused with an Error, or give a snapshot that survives being written and read again. Each input is
// also tried with a right checksum, which no mutation would find.
#include <cstdlib>

#include "base/hash.h"
#include "math/bytes.h"
#include "support/checkpoint_bytes.h"

namespace nightjar {
namespace {

void tryCheckpoint(std::string_view bytes, OwlHeader header) {
  constexpr u32 exponent = 521;
  std::string again;
  try {
    const std::optional<Snapshot> state = decodeCheckpoint(bytes, exponent, header);
    if (!state) return;
    again = checkpointBytes(*state, exponent, header);
  } catch (const Error&) {
    return;
  }
  const std::optional<Snapshot> reread = decodeCheckpoint(again, exponent, header);
  if (!reread || checkpointBytes(*reread, exponent, header) != again) std::abort();
}

}  // namespace
}  // namespace nightjar

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace nightjar;
  const std::string_view bytes(data, size);
  const std::string sealed = std::string(bytes) + toBytes(crc32(bytes), sizeof(u32));
  for (const OwlHeader header : {OwlHeader::none, OwlHeader::prp, OwlHeader::ll}) {
    tryCheckpoint(bytes, header);
    tryCheckpoint(sealed, header);
  }
  return 0;
}
