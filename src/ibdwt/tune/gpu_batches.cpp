// The batches of a GpuEngineSource: it goes down the engines' offers until one passes its test.
#include "engine/batch_engine.h"
#include "engine/known_answer.h"
#include "ibdwt/batch/two_pass_offers.h"
#include "ibdwt/chip/chip_offers.h"
#include "ibdwt/tune/gpu_source.h"

namespace nightjar {

std::vector<BatchOffer> GpuEngineSource::batchOffers(u32 exponent, const BatchNeeds& needs, const Caution& caution) {
  const Demand demand = ladder_.demandFor(exponent, {}, caution);
  std::vector<BatchOffer> offers = chipOffers(bench_.device, ladder_.planners(), demand, needs);
  std::ranges::move(
      twoPassOffers(bench_.device, ladder_.planners(), demand, needs, device_.groupsRunOn && !caution.conforming),
      std::back_inserter(offers));
  if (offers.empty()) throw Error(Status::usage, "no transform for batches of M{} suits this device", exponent);
  std::ranges::stable_sort(offers, {}, [](const BatchOffer& offer) { return offer.estimate.secondsPerProduct; });
  std::erase_if(offers, [&](const BatchOffer& offer) { return bench_.experience->failures.contains(offer.name); });
  if (offers.empty()) throw Error(Status::hardware, "every plan for batches of M{} has failed before", exponent);
  return offers;
}

BatchEstimate GpuEngineSource::estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) {
  return batchOffers(exponent, needs, caution).front().estimate;
}

std::unique_ptr<BatchEngine> GpuEngineSource::createBatch(u32 exponent, const BatchNeeds& needs,
                                                          const Caution& caution) {
  std::optional<Error> failure;
  for (const BatchOffer& offer : batchOffers(exponent, needs, caution)) {
    if (needs.lanes > offer.estimate.mostLanes) {
      throw Error(Status::memory, "a batch of {} for M{} does not fit the {} MiB of device memory left; see -maxAlloc",
                  needs.lanes, exponent, bench_.device.availableBytes() / mebibyte);
    }
    if (failure) bench_.log("M{}: {}; next is {}", exponent, failure->what(), offer.name);
    if (failure && bench_.stop.requested()) throw Stopped{};
    bench_.device.finish();  // a device that is lost already must not be blamed on this offer
    bool tooShort = false;   // which is the exponent's fault
    try {
      std::unique_ptr<BatchEngine> engine = offer.create();
      const KnownAnswer answer = checkKnownAnswer(*engine);
      tooShort = answer.tooShort();
      if (!answer.passed()) throw Error(Status::hardware, "its known-answer test went wrong");
      lastRung_ = offer.name;
      if (bench_.verbose) bench_.log("M{} takes {}", exponent, lastRung_);
      return engine;
    } catch (const Error& error) {
      const bool ofThePlan = error.status() == Status::kernelBuild || error.status() == Status::hardware;
      if (!ofThePlan || dynamic_cast<const Hung*>(&error) != nullptr) throw;
      failure = Error(error.status(), "{} failed: {}", offer.name, error.what());
      if (!tooShort) bench_.experience.update([&](Experience& known) { known.failures[offer.name] = error.what(); });
    }
  }
  throw Error(failure->status(), "no plan works for batches of M{}; the last, {}", exponent, failure->what());
}

}  // namespace nightjar
