// A real device that passes everything on. A test overrides what it breaks, or changes what the device claims.
#pragma once

#include "device/device.h"

namespace nightjar {

class WrappedDevice : public Device {
 public:
  explicit WrappedDevice(u64 maxBytes = 0)
      : real_(openDevice({.maxBytes = maxBytes})), claimed_(real_->capabilities()) {}

  Capabilities& claimed() { return claimed_; }

  const Capabilities& capabilities() const override { return claimed_; }
  std::unique_ptr<Program> compile(const Source& source) override { return real_->compile(source); }
  std::unique_ptr<Memory> allocate(u64 bytes) override { return real_->allocate(bytes); }
  u64 availableBytes() const override { return real_->availableBytes(); }
  void write(Memory& to, std::span<const std::byte> from) override { real_->write(to, from); }
  void read(std::span<std::byte> to, const Memory& from) override { real_->read(to, from); }
  void copy(Memory& to, const Memory& from, u64 bytes) override { real_->copy(to, from, bytes); }
  void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    real_->enqueue(kernel, groups, arguments);
  }
  void finish() override { real_->finish(); }

 private:
  std::unique_ptr<Device> real_;
  Capabilities claimed_;
};

}  // namespace nightjar
