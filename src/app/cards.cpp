#include "app/cards.h"

#include <algorithm>

#include "base/system/system.h"
#include "base/text.h"

namespace nightjar {
namespace {

// Tools write the domain with four digits, with eight, or not at all.
std::string plainPciAddress(std::string_view address) {
  const std::vector<std::string_view> parts = splitFields(address, ":.");
  std::string plain = parts.size() == 3 ? ":" : "";
  for (const std::string_view part : parts) {
    plain += lowerCase(part.substr(std::min(part.find_first_not_of('0'), part.size()))) + ':';
  }
  return plain;
}

std::string plainUniqueId(std::string_view id) {
  std::string plain = lowerCase(id);
  std::erase(plain, '-');
  return plain.substr(plain.starts_with("gpu") ? 3 : plain.starts_with("0x") ? 2 : 0);
}

u32 findByName(const std::string& name, bool pci, const std::vector<Capabilities>& devices) {
  const auto plain = pci ? plainPciAddress : plainUniqueId;
  const auto found = std::ranges::find_if(devices, [&](const Capabilities& device) {
    const std::string& own = pci ? device.pciAddress : device.uniqueId;
    return !own.empty() && plain(own) == plain(name);
  });
  if (found == devices.end()) {
    throw Error(Status::noDevice, "no device has the {} {}; -h lists them", pci ? "PCI address" : "id", excerpt(name));
  }
  return static_cast<u32>(found - devices.begin());
}

}  // namespace

// An index is left for findDevice to refuse, since that can say what is missing.
std::vector<u32> chooseDevices(const DeviceChoice& choice, const std::vector<Capabilities>& devices) {
  std::vector<u32> chosen;
  const auto add = [&](u32 index) {
    if (std::ranges::count(chosen, index) == 0) chosen.push_back(index);
  };
  for (u32 i = 0; choice.all && i < devices.size(); ++i) {
    if (devices[i].gpu || !devices.front().gpu) add(i);
  }
  std::ranges::for_each(choice.indices, add);
  for (const std::string& address : choice.pciAddresses) add(findByName(address, true, devices));
  for (const std::string& id : choice.uniqueIds) add(findByName(id, false, devices));
  return chosen.empty() ? std::vector<u32>{0} : chosen;
}

std::vector<CardSlot> chosenCards(const Options& options) {
  const std::vector<Capabilities> devices = listDevices();
  std::vector<CardSlot> cards;
  for (const u32 index : chooseDevices(options.devices, devices)) {
    const Capabilities device =
        index < devices.size() ? devices[index] : findDevice({.index = index}).routes.front().capabilities;
    const auto open = [&options, index, pools = std::make_shared<LaunchPools>()](Log& log, const Stop& stop,
                                                                                 const RunAlone& alone) {
      const std::shared_ptr<Card> card = openCard(options, index, log, stop, alone, pools);
      return Session{card, &card->device(), std::bind_front(&Card::limitMemory, card.get()),
                     std::bind_front(&Card::share, card.get())};
    };
    cards.push_back({index, device.name, device.gpu, open});
  }
  return cards;
}

std::shared_ptr<Card> openCard(const Options& options, u32 index, Log& log, const Stop& stop, const RunAlone& alone,
                               std::shared_ptr<LaunchPools> pools) {
  const auto cached = [cache = userCacheFolder()](const char* name) {
    return cache.empty() ? cache : cache / "nightjar" / name;  // no cache for a user without a home
  };
  const DeviceChoice& choice = options.devices;
  return std::make_shared<Card>(
      findDevice({.index = index,
                  .maxBytes = options.maxAllocBytes,
                  .backend = options.backend,
                  .cacheDirectory = cached("kernels")}),
      CardOptions{.wishes = {.fft = options.fft,
                             .fp64 = options.engine != Options::Engine::ntt,
                             .others = options.engine != Options::Engine::fp64},
                  .tuningFile = cached("tuning.json"),
                  .named = !choice.indices.empty() || !choice.pciAddresses.empty() || !choice.uniqueIds.empty(),
                  .afresh = options.command == Options::Command::tune || options.command == Options::Command::selfTest,
                  .verbose = options.verbose,
                  .alone = alone,
                  .pools = std::move(pools)},
      log, stop);
}

std::string deviceList() {
  std::string text;
  const std::vector<Capabilities> devices = listDevices();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    text += fmt::format("  {}: {}\n", i, summaryOf(devices[i]));
    if (!devices[i].pciAddress.empty()) text += fmt::format("     -pci {}\n", devices[i].pciAddress);
    if (!devices[i].uniqueId.empty()) text += fmt::format("     -uid {}\n", devices[i].uniqueId);
  }
  if (devices.empty()) text += "  none; install the GPU's OpenCL driver, or PoCL to run on the CPU\n";
  for (const std::string& obstacle : listObstacles()) text += fmt::format("  {}\n", obstacle);
  return text;
}

}  // namespace nightjar
