// What a back end supplies: bare calls that queue work and never wait. ManagedDevice makes a Device of them.
#pragma once

#include <chrono>
#include <functional>

#include "base/error.h"
#include "device/device.h"

namespace nightjar {

// A point in the queue.
class Fence {
 public:
  virtual ~Fence() = default;
  virtual bool reached() = 0;
};

class BuiltProgram : public Program {
 public:
  virtual std::string binary() = 0;
};

// Carries the compiler's whole output.
class BuildFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Failures are thrown as an Error with Status::memory or Status::hardware, or as Device says.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual const Capabilities& capabilities() const = 0;
  virtual u64 freeBytes() = 0;  // as far as the driver knows

  // These four are called from several threads at once.
  virtual std::string portFile() const = 0;
  virtual std::string buildOptions(u32 maxRegisters) const = 0;
  virtual std::unique_ptr<BuiltProgram> build(const std::string& text, const std::string& options) = 0;
  virtual std::unique_ptr<BuiltProgram> load(const std::string& binary, const std::string& options) = 0;

  // `bytes` is a positive multiple of 16. The zeroing is queued.
  virtual std::unique_ptr<Memory> allocateZeroed(u64 bytes) = 0;

  // Page-locked host memory that lives as long as the driver. Called once; every transfer goes through it.
  virtual std::span<std::byte> allocateStaging(std::size_t bytes) = 0;

  virtual void write(Memory& to, u64 offset, std::span<const std::byte> from) = 0;
  virtual void read(std::span<std::byte> to, const Memory& from, u64 offset) = 0;
  virtual void copy(Memory& to, const Memory& from, u64 bytes) = 0;

  // Returns false if it is held back, to be sent in one piece with later ones.
  virtual bool launch(Kernel& kernel, u32 groups, std::span<const Argument> arguments) = 0;

  // Also sends the device whatever the driver has held back.
  virtual std::unique_ptr<Fence> fence() = 0;
};

// A device as one back end sees it.
struct Candidate {
  using Uuid = std::array<char, 16>;

  Capabilities capabilities;
  Uuid uuid{};  // the same through both back ends; zeros if unknown
  std::function<std::unique_ptr<Driver>()> open;
  std::string obstacle;  // why there is no `open`
};

// The forms that Capabilities has.
Vendor vendorOf(u32 pciVendor);
std::string pciAddressOf(u32 domain, u32 bus, u32 device, u32 function);
std::string uniqueIdOf(const Candidate::Uuid& uuid);

std::vector<Candidate> cudaCandidates();
std::vector<Candidate> openclCandidates(const std::vector<Candidate>& cuda);

// The device counts as hung once a wait has seen no progress for `patience`.
std::unique_ptr<Device> manage(std::unique_ptr<Driver> driver, const DeviceOptions& options,
                               std::chrono::milliseconds patience);

}  // namespace nightjar
