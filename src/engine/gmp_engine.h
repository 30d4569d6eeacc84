// The Engine on GMP: exact and slow. It runs the smallest exponents and is the oracle for every other engine.
#pragma once

#include <vector>

#include "engine/engine_source.h"

namespace nightjar {

class GmpEngine : public Engine {
 public:
  GmpEngine(u32 exponent, const Needs& needs);

  u32 exponent() const override { return exponent_; }
  u32 words() const override { return 0; }
  void write(Reg x, const mpz_class& value) override;
  mpz_class read(Reg x) override { return at(x); }
  void copy(Reg to, Reg from) override { at(to) = at(from); }
  using Engine::square;
  void square(Reg x, u64 count, Affine then) override;
  void transform(Spectrum to, Reg from) override { at(to) = at(from); }
  void untransform(Reg to, Spectrum from) override { at(to) = at(from); }
  void multiply(Reg x, Spectrum y) override;
  void multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) override;
  void correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in) override;
  u64 checksum(Spectrum y) override;
  Health health() override { return {}; }

 private:
  mpz_class& at(Reg x) { return registers_.at(static_cast<u32>(x)); }
  mpz_class& at(Spectrum y) { return spectra_.at(static_cast<u32>(y)); }

  u32 exponent_;
  std::vector<mpz_class> registers_;
  std::vector<mpz_class> spectra_;
};

class GmpEngineSource : public EngineSource {
 public:
  explicit GmpEngineSource(u64 availableBytes = u64{1} << 30) : availableBytes_(availableBytes) {}

  Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) override;
  std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override;
  BatchEstimate estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override;
  std::unique_ptr<BatchEngine> createBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override;

 private:
  u64 availableBytes_;
};

}  // namespace nightjar
