// A device that passes every call on to another.
#pragma once

#include "device/device.h"

namespace nightjar {

class ForwardingDevice : public Device {
 public:
  // What was made by the one before stays its own.
  void forwardTo(Device& device) { to_ = &device; }

  const Capabilities& capabilities() const override { return to_->capabilities(); }
  std::unique_ptr<Program> compile(const Source& source) override { return to_->compile(source); }
  std::unique_ptr<Memory> allocate(u64 bytes) override { return to_->allocate(bytes); }
  u64 availableBytes() const override { return to_->availableBytes(); }
  void limitMemory(u64 bytes) override { to_->limitMemory(bytes); }
  void write(Memory& to, std::span<const std::byte> from) override { to_->write(to, from); }
  void read(std::span<std::byte> to, const Memory& from) override { to_->read(to, from); }
  void copy(Memory& to, const Memory& from, u64 bytes) override { to_->copy(to, from, bytes); }
  void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    to_->enqueue(kernel, groups, arguments);
  }
  void finish() override { to_->finish(); }

 private:
  Device* to_ = nullptr;
};

}  // namespace nightjar
