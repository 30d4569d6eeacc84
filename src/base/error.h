// Failures that the user is told about, each with the exit status that it leads to.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace nightjar {

enum class Status {
  ok = 0,
  failed = 1,       // a proof, a test list or a self-test did not pass
  usage = 2,        // a bad flag or input file
  noDevice = 3,     // no platform, no such device, or one that lacks a capability
  kernelBuild = 4,  // the device's compiler refused the kernels
  disk = 5,         // a file could not be read or written
  hardware = 6,     // repeated arithmetic errors, a driver error or a hung device
  memory = 7,       // the work does not fit the device or -maxAlloc
  busy = 8,         // another instance runs in this folder
};

class Error : public std::runtime_error {
 public:
  template <class... Args>
  Error(Status status, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), status_(status) {}

  Status status() const { return status_; }

  // Whether its cause is only that another program has a file open, which on Windows can keep us out.
  bool fileIsHeld() const { return fileIsHeld_; }
  void noteFileIsHeld() { fileIsHeld_ = true; }

 private:
  Status status_;
  bool fileIsHeld_ = false;
};

}  // namespace nightjar
