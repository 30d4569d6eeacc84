// A real device that passes everything on. A test overrides what it breaks, or changes what the device claims.
#pragma once

#include "device/forwarding_device.h"

namespace nightjar {

class WrappedDevice : public ForwardingDevice {
 public:
  explicit WrappedDevice(u64 maxBytes = 0)
      : real_(openDevice({.maxBytes = maxBytes})), claimed_(real_->capabilities()) {
    forwardTo(*real_);
  }

  Capabilities& claimed() { return claimed_; }

  const Capabilities& capabilities() const override { return claimed_; }

 private:
  std::unique_ptr<Device> real_;
  Capabilities claimed_;
};

}  // namespace nightjar
