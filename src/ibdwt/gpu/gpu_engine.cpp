#include "ibdwt/gpu/gpu_engine.h"

#include <utility>

namespace nightjar {

GpuEngine::GpuEngine(Device& device, const TransformKernels& kernels, u32 exponent, const Needs& needs, bool fused)
    : device_(device),
      exponent_(exponent),
      words_(kernels.plan.words()),
      registerBytes_(u64{traitsOf(kernels.plan.type()).wordBytes()} * words_),
      fused_(fused),
      transform_(device, kernels, exponent, needs),
      packer_(device, kernels.plan, exponent, transform_.array(), transform_.carries()) {
  for (u32 i = 0; i < needs.registers; ++i) registers_.push_back(device.allocate(registerBytes_));
}

u64 GpuEngine::bytes(const Plan& plan, const Needs& needs) {
  return Transform::bytes(plan, needs) + u64{traitsOf(plan.type()).wordBytes()} * plan.words() * needs.registers;
}

void GpuEngine::write(Reg x, const mpz_class& value) {
  vacateToOverwrite(x);
  packer_.write(at(x), value);
}

mpz_class GpuEngine::read(Reg x) {
  const Health seen = health();
  if (!seen.sound()) throw UnsoundEngine(seen);
  unreported_ = seen;
  return packer_.read(at(x));
}

void GpuEngine::copy(Reg to, Reg from) {
  if (to == from) return;
  storePending();
  if (isLive(to)) live_.reset();
  if (isLive(from)) vacate();
  device_.copy(at(to), at(from), registerBytes_);
}

void GpuEngine::square(Reg x, u64 count, Affine then) {
  for (u64 i = 0; i < count; ++i) {
    makeForward(x);
    transform_.rows(RowOperation::square);
    live_ = {x, State::product, then};
  }
}

void GpuEngine::transform(Spectrum to, Reg from) {
  makeForward(from);
  pendingSpectrum_ = to;
}

void GpuEngine::untransform(Reg to, Spectrum from) {
  vacateToOverwrite(to);
  transform_.rows(RowOperation::untransform, from, from);
  live_ = {to, State::product};
}

void GpuEngine::multiply(Reg x, Spectrum y) {
  if (pendingSpectrum_ && pendingSpectrum_ != y && isLive(x)) {
    transform_.rows(RowOperation::transformAndMultiply, y, *std::exchange(pendingSpectrum_, std::nullopt));
  } else {
    makeForward(x);
    transform_.rows(RowOperation::multiply, y, y);
  }
  live_ = {x, State::product};
}

void GpuEngine::multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) {
  makeForward(x);
  transform_.rows(RowOperation::multiplyByDifference, plus, minus);
  live_ = {x, State::product};
}

void GpuEngine::correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in) {
  storePending();
  for (RowPass::Plane& plane : transform_.planes()) plane.correlator.run(out, taps, in);
}

u64 GpuEngine::checksum(Spectrum y) {
  vacate();
  u64 sum = 0;
  for (const RowPass::Plane& plane : transform_.planes()) sum = 3 * sum + packer_.checksum(plane.spectra, y);
  return sum;
}

Health GpuEngine::health() {
  vacate();  // the last carry counts too
  return transform_.health().worst(std::exchange(unreported_, {}));
}

void GpuEngine::storePending() {
  if (const auto to = std::exchange(pendingSpectrum_, std::nullopt)) transform_.rows(RowOperation::transform, *to, *to);
}

void GpuEngine::makeForward(Reg x) {
  storePending();
  if (isLive(x) && live_->state != State::product) return;
  if (isLive(x) && fused_) {
    transform_.carry(live_->then);
    live_->state = State::carried;
    return;
  }
  vacate();
  transform_.fromWords(at(x));
  live_ = {x, State::loaded};
}

void GpuEngine::vacate() {
  storePending();
  if (!live_) return;
  if (live_->state == State::product) transform_.productToWords(at(live_->reg), live_->then);
  if (live_->state == State::carried) transform_.forwardToWords(at(live_->reg));
  live_.reset();
}

void GpuEngine::vacateToOverwrite(Reg x) {
  storePending();
  if (isLive(x)) live_.reset();
  vacate();
}

}  // namespace nightjar
