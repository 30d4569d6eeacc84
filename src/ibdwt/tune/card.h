// A device with the engines on it, through the best of its back ends that works. This is the end of the ladder: when no
// rung of one back end passes, the next is opened, and when none is left the user is told what to do.
#pragma once

#include <list>

#include "device/forwarding_device.h"
#include "engine/gmp_engine.h"
#include "ibdwt/tune/gpu_source.h"

namespace nightjar {

struct CardOptions {
  PlanWishes wishes;
  fs::path tuningFile;
  bool named = false;   // by the user, and not just the first that there is
  bool afresh = false;  // measure the rates again, and forget what has failed
  bool verbose = false;
  RunAlone alone = [](const std::function<void()>& timing) { timing(); };
  std::shared_ptr<LaunchPools> pools = std::make_shared<LaunchPools>();  // the same for all workers of a card
};

class Card : public EngineSource {
 public:
  static constexpr u32 smallestExponent = 10000;  // below it GMP does the work
  static constexpr u32 smallestBatchExponent = 1000;

  // Opens the device and logs its name. Measures a GPU's rates unless they are remembered.
  Card(FoundDevice found, CardOptions options, Log& log, const Stop& stop);

  // The same object through every change of back end.
  Device& device() { return device_; }

  Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) override;
  std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override;
  BatchEstimate estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override;
  std::unique_ptr<BatchEngine> createBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override;
  void admit(double seconds) override;
  bool fallBack(const Error& failure) override;

  // As Device::limitMemory, through every change of back end.
  void limitMemory(u64 bytes);

  // How many jobs run on the card at once, for the engines that are made from now on.
  void share(u32 jobs) { jobs_ = jobs; }

  // As GpuEngineSource::tune.
  void tune(u32 exponent);

  const Experience& experience() const { return *opened_.back().experience; }
  const std::string& lastRung() const { return engines_->lastRung(); }
  std::set<std::string> failures() const;  // a line for each step down the ladder, on any back end that was opened

 private:
  // Kept to the end, since what was made on it may still exist.
  struct Opened {
    std::unique_ptr<Device> device;
    ExperienceFile experience;
  };

  ExperienceFile experienceOf(const Route& route) const;
  void open();
  void openFirstThatWorks();
  void leaveRoute(const Error& failure);
  void measure(Opened& opened);
  Error giveUp(const Error& failure);
  template <class Call>
  auto onWorkingRoute(Call call);

  FoundDevice found_;
  CardOptions options_;
  Log& log;
  const Stop& stop_;
  std::size_t route_ = 0;
  u64 memoryLimit_ = 0;
  u32 jobs_ = 1;
  u32 losses_ = 0;  // of the device, on this route
  std::list<Opened> opened_;
  ForwardingDevice device_;
  std::optional<GpuEngineSource> engines_;
  GmpEngineSource gmp_;
  std::set<std::string> forgotten_;  // failures
};

}  // namespace nightjar
