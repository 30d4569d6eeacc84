#include "engine/gmp_engine.h"

#include <cmath>

#include "base/error.h"
#include "engine/gmp_batch_engine.h"
#include "math/mersenne.h"

namespace nightjar {

GmpEngine::GmpEngine(u32 exponent, const Needs& needs)
    : exponent_(exponent), registers_(needs.registers), spectra_(needs.spectra) {}

void GmpEngine::write(Reg x, const mpz_class& value) { at(x) = reduce(value, exponent_); }

void GmpEngine::square(Reg x, u64 count, Affine then) {
  const mpz_class subtrahend = then.minusBit ? mpz_class(1) << *then.minusBit : mpz_class(0);
  for (u64 i = 0; i < count; ++i) at(x) = reduce(at(x) * at(x) * then.times - subtrahend, exponent_);
}

void GmpEngine::multiply(Reg x, Spectrum y) { at(x) = reduce(at(x) * at(y), exponent_); }

void GmpEngine::multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) {
  at(x) = reduce(at(x) * (at(plus) - at(minus)), exponent_);
}

void GmpEngine::correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in) {
  const std::size_t n = taps.size() - 1;
  std::vector<mpz_class> sums(out.size());
  for (std::size_t m = 0; m < out.size(); ++m) {
    for (std::size_t k = 0; k <= 2 * n; ++k) {
      if (in[m + k] != zeroSpectrum) sums[m] += at(taps[k < n ? n - k : k - n]) * at(in[m + k]);
    }
  }
  for (std::size_t m = 0; m < out.size(); ++m) at(out[m]) = reduce(std::move(sums[m]), exponent_);
}

u64 GmpEngine::checksum(Spectrum y) {
  constexpr u32 largestPrime = 4294967291;
  return mpz_fdiv_ui(at(y).get_mpz_t(), largestPrime);
}

Estimate GmpEngineSource::estimate(u32 exponent, const Needs& needs, const Caution& /*caution*/) {
  const u64 limbs = ceilDiv(exponent, 64);
  return {.bytes = 8 * limbs * (u64{needs.registers} + needs.spectra),
          .bytesPerSpectrum = 8 * limbs,
          .availableBytes = availableBytes_,
          .secondsPerSquaring = 2e-7 + 2e-9 * std::pow(limbs, 1.5)};
}

std::unique_ptr<Engine> GmpEngineSource::create(u32 exponent, const Needs& needs, const Caution& caution) {
  const u64 bytes = estimate(exponent, needs, caution).bytes;
  if (bytes > availableBytes_) {
    throw Error(Status::memory, "M{} needs {} bytes of memory and {} are allowed", exponent, bytes, availableBytes_);
  }
  return std::make_unique<GmpEngine>(exponent, needs);
}

BatchEstimate GmpEngineSource::estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) {
  const Estimate lane = GmpEngineSource::estimate(exponent, {.registers = needs.registers}, caution);
  return {.mostLanes = availableBytes_ / lane.bytes, .secondsPerProduct = lane.secondsPerSquaring};
}

std::unique_ptr<BatchEngine> GmpEngineSource::createBatch(u32 exponent, const BatchNeeds& needs,
                                                          const Caution& caution) {
  if (needs.lanes > estimateBatch(exponent, needs, caution).mostLanes)
    throw Error(Status::memory, "{} lanes of M{} need more than the {} bytes allowed", needs.lanes, exponent,
                availableBytes_);
  return std::make_unique<GmpBatchEngine>(exponent, needs);
}

}  // namespace nightjar
