// A real device, with hooks to break its kernels and launches.
#pragma once

#include <functional>
#include <map>

#include "support/devices/wrapped_device.h"

namespace nightjar {

// Passes for a GPU, so that the fused carry is the default. `onLaunch` may change the number of groups, even to none.
class TamperedDevice : public WrappedDevice {
 public:
  explicit TamperedDevice(u64 maxBytes = 0) : WrappedDevice(maxBytes) { claimed().gpu = true; }

  std::function<void(const std::string& kernel, u32& groups, std::span<const Argument> arguments)> onLaunch;

  std::function<void(Source& source)> onCompile;
  std::function<void(const std::string& kernel, KernelFacts& facts)> onKernel;

  std::unique_ptr<Program> compile(const Source& source) override {
    // A GPU's patience would run out whenever a CPU thread is put to sleep.
    Source patient = source;
    patient.prelude += "#undef PATIENCE\n#define PATIENCE (1 << 29)\n";
    if (onCompile) onCompile(patient);
    return std::make_unique<NamingProgram>(WrappedDevice::compile(patient), *this);
  }

  void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    launching_ = &kernel;
    if (onLaunch) onLaunch(names_.at(&kernel), groups, arguments);
    if (groups > 0) WrappedDevice::enqueue(kernel, groups, arguments);
  }

  // From within onLaunch: runs its kernel.
  void relaunch(u32 groups, std::span<const Argument> arguments) {
    WrappedDevice::enqueue(*launching_, groups, arguments);
  }

 private:
  using Names = std::map<const Kernel*, std::string>;

  class NamingProgram : public Program {
   public:
    NamingProgram(std::unique_ptr<Program> real, TamperedDevice& device) : real_(std::move(real)), device_(device) {}

    std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 localBytes) override {
      auto made = real_->kernel(name, groupSize, localBytes);
      device_.names_[made.get()] = name;
      if (device_.onKernel) device_.onKernel(name, made->facts);
      return made;
    }

   private:
    std::unique_ptr<Program> real_;
    TamperedDevice& device_;
  };

  Names names_;
  Kernel* launching_ = nullptr;
};

}  // namespace nightjar
