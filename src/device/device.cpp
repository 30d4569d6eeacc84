// Finds the devices of both back ends, and lists each card once.
#include <algorithm>

#include "base/hash.h"
#include "device/driver.h"

namespace nightjar {
namespace {

// A card, as each back end that can run it sees it.
struct Card {
  Candidate opencl;
  Candidate cuda;

  const Candidate& through(Backend backend) const {
    return backend == Backend::cuda || (backend == Backend::automatic && cuda.open) ? cuda : opencl;
  }
  const Capabilities& capabilities() const { return through(Backend::automatic).capabilities; }
};

std::vector<Card> findCards() {
  const std::vector<Candidate> cuda = cudaCandidates();
  std::vector<Card> cards;
  for (const Candidate& candidate : openclCandidates(cuda)) cards.push_back({.opencl = candidate});
  for (const Candidate& candidate : cuda) {
    const auto twin = std::ranges::find(cards, candidate.uuid, [](const Card& card) { return card.opencl.uuid; });
    if (twin != cards.end()) {
      twin->cuda = candidate;
    } else if (candidate.open) {
      cards.push_back({.cuda = candidate});
    }
  }
  std::stable_partition(cards.begin(), cards.end(), [](const Card& card) { return card.capabilities().gpu; });
  return cards;
}

}  // namespace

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

std::vector<Capabilities> listDevices() {
  std::vector<Capabilities> devices;
  for (const Card& card : findCards()) devices.push_back(card.capabilities());
  return devices;
}

std::unique_ptr<Device> openDevice(const DeviceOptions& options) {
  const std::vector<Card> cards = findCards();
  if (cards.empty()) {
    throw Error(Status::noDevice,
                "no OpenCL device was found: install the GPU's OpenCL driver, or PoCL to run on the CPU");
  }
  if (options.index >= cards.size()) {
    throw Error(Status::noDevice, "there is no device {}: the last is device {}, and -h lists them", options.index,
                cards.size() - 1);
  }
  const Card& card = cards[options.index];
  const Candidate& chosen = card.through(options.backend);
  if (!chosen.open) {
    throw Error(Status::noDevice, "{} cannot run through {}", card.capabilities().name,
                options.backend == Backend::cuda ? "CUDA, which needs an NVIDIA GPU and NVRTC 12.4 or later"
                                                 : "OpenCL, whose driver is not installed");
  }
  // A CPU device may take minutes over one kernel, which it also compiles at the first launch.
  const std::chrono::minutes patience(chosen.capabilities.gpu ? 1 : 30);
  return manage(chosen.open(), options, patience);
}

}  // namespace nightjar
