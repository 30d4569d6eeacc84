#include "ibdwt/chip/chip_offers.h"

#include "ibdwt/chip/chip_engine.h"

namespace nightjar {

std::vector<BatchOffer> chipOffers(Device& device, const std::vector<Planner>& planners, const Demand& demand,
                                   const BatchNeeds& needs) {
  std::vector<BatchOffer> offers;
  for (const Planner& planner : planners) {
    const DeviceProfile& profile = planner.device();
    const auto full = bestChipPlan(demand, planner.type(), profile);
    if (!full) continue;
    const ChipChoice spread = bestForLanes(*full, needs.lanes, profile);
    const ChipChoice choice =
        needs.lanes <= ChipEngine::mostLanes(device, spread.plan, needs.registers) ? spread : *full;
    const auto create = [&device, choice, exponent = demand.exponent, needs] {
      return std::make_unique<ChipEngine>(device, choice, exponent, needs);
    };
    offers.push_back({.name = "a batch of " + toText(choice.plan) + " on the chip",
                      .estimate = {.words = full->plan.words(),
                                   .fillingLanes = full->fillingLanes(profile.units),
                                   .mostLanes = ChipEngine::mostLanes(device, full->plan, needs.registers),
                                   .secondsPerProduct = full->secondsOfUnit() / profile.units},
                      .create = create});
  }
  return offers;
}

}  // namespace nightjar
