#include "device/driver.h"

#include "base/hash.h"

namespace nightjar {

Vendor vendorOf(u32 pciVendor) {
  switch (pciVendor) {
    case 0x10de: return Vendor::nvidia;
    case 0x1002: return Vendor::amd;
    case 0x8086: return Vendor::intel;
    default: return Vendor::other;
  }
}

std::string pciAddressOf(u32 domain, u32 bus, u32 device, u32 function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

// ROCm fills the 16 bytes with the hex digits of the card's unique_id.
std::string uniqueIdOf(const Candidate::Uuid& uuid) {
  if (uuid == Candidate::Uuid{}) return "";
  const std::string_view bytes(uuid.data(), uuid.size());
  if (bytes.find_first_not_of("0123456789abcdef") == std::string_view::npos) return std::string(bytes);
  std::string text = "GPU-" + toHex(bytes);
  for (const std::size_t dash : {12U, 17U, 22U, 27U}) text.insert(dash, 1, '-');
  return text;
}

}  // namespace nightjar
