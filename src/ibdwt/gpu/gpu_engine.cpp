#include "ibdwt/gpu/gpu_engine.h"

#include <utility>

namespace nightjar {

GpuEngine::GpuEngine(Device& device, const TransformKernels& kernels, u32 exponent, const Needs& needs, bool fused)
    : device_(device),
      exponent_(exponent),
      words_(kernels.plan.words()),
      registerBytes_(u64{wordBytes(kernels.plan.type())} * words_),
      fused_(fused),
      transform_(device, kernels, exponent),
      packer_(device, kernels.plan, exponent, transform_.array(), transform_.carries()),
      spectra_(device, kernels.plan, needs),
      correlator_(device, spectra_, needs.correlation) {
  for (u32 i = 0; i < needs.registers; ++i) registers_.push_back(device.allocate(registerBytes_));
}

u64 GpuEngine::bytes(const Plan& plan, const Needs& needs) {
  return Transform::bytes(plan) + u64{wordBytes(plan.type())} * plan.words() * needs.registers +
         elemBytes(plan.type()) * plan.spectrumPoints() * needs.spectra + Correlator::bytes(needs.correlation);
}

void GpuEngine::write(Reg x, const mpz_class& value) {
  vacateToOverwrite(x);
  packer_.write(at(x), value);
}

mpz_class GpuEngine::read(Reg x) {
  vacate();
  return packer_.read(at(x));
}

void GpuEngine::copy(Reg to, Reg from) {
  if (to == from) return;
  storeOwed();
  if (isLive(to)) live_.reset();
  if (isLive(from)) vacate();
  device_.copy(at(to), at(from), registerBytes_);
}

void GpuEngine::square(Reg x, u64 count, Affine then) {
  for (u64 i = 0; i < count; ++i) {
    enter(x);
    transform_.square();
    live_ = {x, State::product, then};
  }
}

void GpuEngine::transform(Spectrum to, Reg from) {
  enter(from);
  owed_ = to;
}

void GpuEngine::untransform(Reg to, Spectrum from) {
  vacateToOverwrite(to);
  transform_.untransform(spectra_[from]);
  live_ = {to, State::product};
}

void GpuEngine::multiply(Reg x, Spectrum y) {
  if (owed_ && owed_ != y && isLive(x)) {
    transform_.transformAndMultiply(spectra_[*std::exchange(owed_, std::nullopt)], spectra_[y]);
  } else {
    enter(x);
    transform_.multiply(spectra_[y]);
  }
  live_ = {x, State::product};
}

void GpuEngine::multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) {
  enter(x);
  transform_.multiplyByDifference(spectra_[plus], spectra_[minus]);
  live_ = {x, State::product};
}

u64 GpuEngine::checksum(Spectrum y) {
  vacate();
  return packer_.checksum(spectra_, y);
}

Health GpuEngine::health() {
  vacate();  // the last carry counts too
  return transform_.health();
}

void GpuEngine::storeOwed() {
  if (owed_) transform_.transform(spectra_[*std::exchange(owed_, std::nullopt)]);
}

void GpuEngine::enter(Reg x) {
  storeOwed();
  if (isLive(x) && live_->state != State::product) return;
  if (isLive(x) && fused_) {
    transform_.carry(live_->then);
    live_->state = State::carried;
    return;
  }
  vacate();
  transform_.enter(at(x));
  live_ = {x, State::entered};
}

void GpuEngine::vacate() {
  storeOwed();
  if (!live_) return;
  if (live_->state == State::product) transform_.leave(at(live_->reg), live_->then);
  if (live_->state == State::carried) transform_.leaveEntered(at(live_->reg));
  live_.reset();
}

void GpuEngine::vacateToOverwrite(Reg x) {
  storeOwed();
  if (isLive(x)) live_.reset();
  vacate();
}

}  // namespace nightjar
