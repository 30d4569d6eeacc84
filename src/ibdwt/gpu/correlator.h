// Engine::correlate on the device, for one part of the element, by a cyclic FFT across the spectra
// (cl/pass/correlate.cl).
#pragma once

#include <span>

#include "ibdwt/gpu/spectrum_store.h"
#include "ibdwt/plan/device_profile.h"

namespace nightjar {

// How a group transforms a list of up to length() spectra.
struct CorrelatorShape {
  u32 outer = 0, mid = 0, inner = 0;  // falling radices, but `mid` is 1 where there are two stages
  u32 points = 0;
  Part part;
  bool whole = true;  // these two as in a Pass
  u32 registers = 0;

  // The cheapest that takes so many inputs.
  static CorrelatorShape forInputs(u32 inputs, const DeviceProfile& device, const Part& part);

  u32 length() const { return outer * mid * inner; }
  u32 groupSize() const { return points * outer * mid; }
  u32 innerPitch() const { return inner | 1; }  // odd, so that the inner stage's threads fall on different banks
  u32 localBytes() const { return groupSize() * innerPitch() * (whole ? part.traits().bytes() : sliceBytes); }
  Source source(u32 slabs) const;
};

class Correlator {
 public:
  // Builds a kernel for the longest list, and a few for the short lists of a product tree. None for 0.
  Correlator(Device& device, const SpectrumStore& spectra, u32 mostInputs);

  // An upper bound.
  static u64 bytes(u32 mostInputs);

  void run(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in);

 private:
  struct Size {
    CorrelatorShape shape;
    std::unique_ptr<Kernel> kernel;
    std::unique_ptr<Memory> roots;
  };

  Device& device_;
  const SpectrumStore& spectra_;
  std::vector<Size> sizes_;  // rising
  std::unique_ptr<Memory> lists_;
};

}  // namespace nightjar
