#include "ibdwt/chip/chip_offers.h"

#include "ibdwt/chip/chip_engine.h"

namespace nightjar {

std::vector<BatchOffer> chipOffers(Device& device, const std::vector<Planner>& planners, const Demand& demand,
                                   const BatchNeeds& needs) {
  std::vector<BatchOffer> offers;
  for (const Planner& planner : planners) {
    const auto choice = bestChipPlan(demand, planner.type(), planner.device());
    if (!choice) continue;
    const u32 units = planner.device().units;
    const auto create = [&device, choice = *choice, exponent = demand.exponent, needs] {
      return std::make_unique<ChipEngine>(device, choice, exponent, needs);
    };
    offers.push_back({.name = "a batch of " + toText(choice->plan) + " on the chip",
                      .estimate = {.words = choice->plan.words(),
                                   .fillingLanes = units * choice->resident * choice->plan.residues,
                                   .mostLanes = ChipEngine::mostLanes(device, choice->plan, needs.registers),
                                   .secondsPerProduct = choice->secondsOfUnit() / units},
                      .create = create});
  }
  std::ranges::stable_sort(offers, {}, [](const BatchOffer& offer) { return offer.estimate.secondsPerProduct; });
  return offers;
}

}  // namespace nightjar
