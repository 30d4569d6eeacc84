#include "ibdwt/gpu/spectrum_store.h"

#include <algorithm>
#include <stdexcept>

namespace nightjar {

SpectrumStore::SpectrumStore(Device& device, const Plan& plan, const Part& part, const Needs& needs)
    : part_(part),
      count_(needs.spectra),
      points_(static_cast<u32>(plan.spectrumPoints(part.field))),
      piece_(plan.rows.points()),
      interleaved_(needs.correlation != 0) {
  const u64 bytes = u64{points_} * part.traits().bytes();
  perSlab_ =
      static_cast<u32>(std::clamp<u64>(device.capabilities().maxAllocationBytes / bytes, 1, std::max(count_, 1U)));
  for (u32 first = 0; first < count_; first += perSlab_) {
    slabs_.push_back(device.allocate(bytes * std::min(perSlab_, count_ - first)));
  }
}

u32 SpectrumStore::strideIn(u32 slab) const {
  return piece_ * (interleaved_ ? std::min(perSlab_, count_ - slab * perSlab_) : 1);
}

std::pair<u32, u32> SpectrumStore::locate(Spectrum spectrum) const {
  const auto index = static_cast<u32>(spectrum);
  if (index >= count_) throw std::out_of_range("a spectrum that was not asked for");
  return {index / perSlab_, index % perSlab_};
}

SpectrumPlace SpectrumStore::operator[](Spectrum spectrum) const {
  const auto [slab, index] = locate(spectrum);
  return {*slabs_[slab], u64{index} * (interleaved_ ? piece_ : points_), strideIn(slab)};
}

}  // namespace nightjar
