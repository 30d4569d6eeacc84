// One part of an engine's stored spectra, side by side in as few allocations as the device allows.
//
// A spectrum is a piece for each group of the row pass. For correlations a slab holds the first pieces of all its
// spectra, then the second ones, and so on: otherwise every group would read from a thousand far-apart pages at once.
#pragma once

#include "device/device.h"
#include "engine/engine_source.h"
#include "ibdwt/plan/plan.h"

namespace nightjar {

struct SpectrumPlace {
  const Memory& slab;
  u64 offset = 0;  // in points
  u32 stride = 0;  // from one piece to the next
};

class SpectrumStore {
 public:
  SpectrumStore(Device& device, const Plan& plan, const Part& part, const Needs& needs);

  const Part& part() const { return part_; }
  u32 points() const { return points_; }
  u32 piece() const { return piece_; }
  u32 strideIn(u32 slab) const;
  std::pair<u32, u32> locate(Spectrum spectrum) const;  // its slab, and its index there
  const std::vector<std::unique_ptr<Memory>>& slabs() const { return slabs_; }
  SpectrumPlace operator[](Spectrum spectrum) const;

 private:
  Part part_;
  u32 count_;
  u32 points_;
  u32 piece_;
  bool interleaved_;
  u32 perSlab_;
  std::vector<std::unique_ptr<Memory>> slabs_;
};

}  // namespace nightjar
