#include "ibdwt/tune/card.h"

#include "engine/batch_engine.h"
#include "ibdwt/tune/probe.h"

namespace nightjar {
namespace {

constexpr const char* wholeBackEnd = "the back end";  // in Experience::failures
constexpr u32 mostLosses = 3;

bool isLost(Device& device) {
  try {
    device.finish();
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

Card::Card(FoundDevice found, CardOptions options, Log& log, const Stop& stop)
    : found_(std::move(found)), options_(std::move(options)), log(log), stop_(stop) {
  if (options_.afresh) {
    for (const Route& route : found_.routes) {
      if (ExperienceFile file = experienceOf(route); !file->failures.empty())
        file.update([](Experience& known) { known.failures.clear(); });
    }
  }
  if (found_.routes.size() > 1) {
    const ExperienceFile best = experienceOf(found_.routes.front());
    if (const auto failure = best->failures.find(wholeBackEnd); failure != best->failures.end()) {
      log("{} is passed over, as it has failed before ({}); -selftest tries it again",
          found_.routes.front().capabilities.driver, failure->second);
      std::rotate(found_.routes.begin(), found_.routes.begin() + 1, found_.routes.end());
    }
  }
  openFirstThatWorks();
  if (!device_.capabilities().gpu && !options_.named && !found_.obstacles.empty()) log("{}", found_.obstacles);
}

template <class Call>
auto Card::onWorkingRoute(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const Error& failure) {
      if (!fallBack(failure)) throw;
    }
  }
}

Estimate Card::estimate(u32 exponent, const Needs& needs, const Caution& caution) {
  if (exponent < smallestExponent) return gmp_.estimate(exponent, needs, caution);
  return onWorkingRoute([&] { return engines_->estimate(exponent, needs, caution); });
}

std::unique_ptr<Engine> Card::create(u32 exponent, const Needs& needs, const Caution& caution) {
  if (exponent < smallestExponent) return gmp_.create(exponent, needs, caution);
  // Hopeless work is refused before anything is compiled: a core that squared this fast would match the best CPU code.
  constexpr double mostBitsPerCoreSecond = 2e10;
  admit(static_cast<double>(needs.operations) * exponent / mostBitsPerCoreSecond / device_.capabilities().computeUnits);
  return onWorkingRoute([&] {
    auto pooled =
        engines_->createPooled(exponent, needs, caution, {*options_.pools, found_.routes[route_].open, jobs_});
    return pooled ? std::move(pooled) : engines_->create(exponent, needs, caution);
  });
}

BatchEstimate Card::estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) {
  if (exponent < smallestBatchExponent) return gmp_.estimateBatch(exponent, needs, caution);
  return onWorkingRoute([&] { return engines_->estimateBatch(exponent, needs, caution); });
}

std::unique_ptr<BatchEngine> Card::createBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) {
  if (exponent < smallestBatchExponent) return gmp_.createBatch(exponent, needs, caution);
  return onWorkingRoute([&] { return engines_->createBatch(exponent, needs, caution); });
}

void Card::limitMemory(u64 bytes) {
  memoryLimit_ = bytes;
  device_.limitMemory(bytes);
}

void Card::tune(u32 exponent) {
  if (exponent < smallestExponent) return log("M{} runs on GMP, which needs no tuning", exponent);
  onWorkingRoute([&] { engines_->tune(exponent); });
}

void Card::admit(double seconds) {
  constexpr double day = 24 * 3600;
  if (device_.capabilities().gpu || options_.named || seconds <= day) return;
  throw Error(Status::noDevice,
              "this work would take more than a day on the CPU, and no GPU can be used. {}. To use the CPU all the "
              "same, name it with -device 0",
              found_.obstacles.empty() ? "No GPU was found: install its OpenCL driver" : found_.obstacles);
}

bool Card::fallBack(const Error& failure) {
  const bool ofTheDevice = failure.status() == Status::kernelBuild || failure.status() == Status::hardware;
  if (!ofTheDevice || dynamic_cast<const Hung*>(&failure) != nullptr) return false;
  if (isLost(device_)) {
    // The rung that did it is remembered, so a new start of the same driver goes on below it.
    const bool again = ++losses_ <= mostLosses;
    if (!again && route_ + 1 == found_.routes.size()) return false;
    log("the device was lost and is opened again: {}", failure.what());
    if (!again) leaveRoute(failure);
  } else {
    if (route_ + 1 == found_.routes.size()) throw giveUp(failure);
    opened_.back().experience.update([&](Experience& known) { known.failures[wholeBackEnd] = failure.what(); });
    leaveRoute(failure);
  }
  openFirstThatWorks();
  return true;
}

std::set<std::string> Card::failures() const {
  std::set<std::string> lines = forgotten_;
  for (const Opened& opened : opened_) {
    for (const auto& [what, why] : opened.experience->failures)
      lines.insert(fmt::format("{}, {}: {}", opened.device->capabilities().driver, what, why));
  }
  return lines;
}

ExperienceFile Card::experienceOf(const Route& route) const { return {options_.tuningFile, route.capabilities, log}; }

void Card::open() {
  const Route& route = found_.routes[route_];
  // After a loss the file may not hold all that is known.
  Opened fresh{route.open(), losses_ > 0 ? opened_.back().experience : experienceOf(route)};
  Opened& opened = opened_.emplace_back(std::move(fresh));
  device_.forwardTo(*opened.device);
  log("device: {}", summaryOf(route.capabilities));
  if (route.capabilities.gpu && (!opened.experience->rates || (options_.afresh && losses_ == 0))) measure(opened);
  if (const std::size_t failures = opened.experience->failures.size(); failures > 0 && losses_ == 0)
    log("{} plans or carries are passed over, as they have failed with this driver; -selftest tries them again",
        failures);
  device_.limitMemory(memoryLimit_);
  engines_.emplace(Workbench{*opened.device, opened.experience, log, stop_, options_.verbose}, options_.wishes,
                   options_.alone);
}

// A back end that cannot be opened costs no time to find out, so that is not remembered.
void Card::openFirstThatWorks() {
  for (;;) {
    try {
      return open();
    } catch (const Error& failure) {
      if (failure.status() == Status::usage || dynamic_cast<const Hung*>(&failure) != nullptr ||
          route_ + 1 == found_.routes.size())
        throw;
      leaveRoute(failure);
    }
  }
}

void Card::leaveRoute(const Error& failure) {
  log("{} failed: {}; next is {}", found_.routes[route_].capabilities.driver, failure.what(),
      found_.routes[route_ + 1].capabilities.driver);
  ++route_;
  losses_ = 0;
}

// Under the file's lock, so that instances which start together do not spoil each other's figures.
void Card::measure(Opened& opened) {
  if (opened.device->availableBytes() < leastProbeBytes) return;
  try {
    options_.alone([&] {
      opened.experience.update([&](Experience& known) {
        if (known.rates && !options_.afresh) return;
        known.rates = measureRates(*opened.device);
        log("measured: {}", toText(*known.rates));
      });
    });
  } catch (const Error& failure) {
    if (failure.status() != Status::memory && (route_ + 1 < found_.routes.size() || isLost(*opened.device))) throw;
    log("the device's rates could not be measured: {}", failure.what());
  }
}

// The cause is then likely to be one that the user can mend, so the next start tries everything again.
Error Card::giveUp(const Error& failure) {
  forgotten_ = failures();
  for (Opened& opened : opened_) opened.experience.update([](Experience& known) { known.failures.clear(); });
  return {failure.status(),
          "nothing works on {}: {}. Install {}the newest driver{}. If that does not help, send the output of "
          "'nightjar -selftest -verbose' with a bug report",
          device_.capabilities().name,
          failure.what(),
          found_.otherBackend.empty() ? "" : found_.otherBackend + " or ",
          failure.status() == Status::hardware ? ", and undo any overclocking" : ""};
}

}  // namespace nightjar
