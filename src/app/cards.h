// Finds the cards that -device, -pci or -uid name, and opens them as the options say.
#pragma once

#include "ibdwt/tune/card.h"
#include "machine/machine.h"

namespace nightjar {

// Indices into `devices`, each once. Throws an Error with Status::noDevice for a name that fits no card.
std::vector<u32> chooseDevices(const DeviceChoice& choice, const std::vector<Capabilities>& devices);

// `options` must outlive them.
std::vector<CardSlot> chosenCards(const Options& options);

std::shared_ptr<Card> openCard(const Options& options, u32 index, Log& log, const Stop& stop, const RunAlone& alone,
                               std::shared_ptr<LaunchPools> pools = std::make_shared<LaunchPools>());

// For -h.
std::string deviceList();

}  // namespace nightjar
