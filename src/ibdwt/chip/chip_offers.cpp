#include "ibdwt/chip/chip_offers.h"

#include "ibdwt/chip/chip_engine.h"

namespace nightjar {

std::vector<BatchOffer> chipOffers(Device& device, const std::vector<Planner>& planners, const Demand& demand,
                                   const BatchNeeds& needs) {
  std::vector<BatchOffer> offers;
  for (const Planner& planner : planners) {
    const DeviceProfile& profile = planner.device();
    const auto choice = bestChipPlan(demand, planner.type(), profile);
    if (!choice) continue;
    const auto create = [&device, choice = *choice, exponent = demand.exponent, needs] {
      return std::make_unique<ChipEngine>(device, choice, exponent, needs);
    };
    offers.push_back({.name = "a batch of " + toText(choice->plan) + " on the chip",
                      .estimate = {.words = choice->plan.words(),
                                   .fillingLanes = choice->fillingLanes(profile.units),
                                   .mostLanes = ChipEngine::mostLanes(device, choice->plan, needs.registers),
                                   .secondsPerProduct = choice->secondsOfUnit() / profile.units},
                      .create = create});
  }
  return offers;
}

}  // namespace nightjar
