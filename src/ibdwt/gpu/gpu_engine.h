// The Engine on a device. Registers are balanced words. One of them at a time is live in the transform's work array,
// and stays there for as long as the calls concern it.
#pragma once

#include "engine/engine_source.h"
#include "ibdwt/gpu/packer.h"
#include "ibdwt/gpu/transform.h"

namespace nightjar {

class GpuEngine : public Engine {
 public:
  // Without `fused`, every carry goes through the words.
  GpuEngine(Device& device, const TransformKernels& kernels, u32 exponent, const Needs& needs, bool fused);

  static u64 bytes(const Plan& plan, const Needs& needs);

  u32 exponent() const override { return exponent_; }
  u32 words() const override { return words_; }
  void write(Reg x, const mpz_class& value) override;
  mpz_class read(Reg x) override;
  void copy(Reg to, Reg from) override;
  using Engine::square;
  void square(Reg x, u64 count, Affine then) override;
  void transform(Spectrum to, Reg from) override;
  void untransform(Reg to, Spectrum from) override;
  void multiply(Reg x, Spectrum y) override;
  void multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) override;
  void correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in) override;
  u64 checksum(Spectrum y) override;
  Health health() override;

  // After `square`, the array with the product that awaits its carry. Whoever squares it further elsewhere and puts it
  // back says what is now to ride on that carry, and how those squarings went.
  Memory& product() { return transform_.array(); }
  void productReplaced(const Affine& then) { live_.value().then = then; }
  void note(const Health& elsewhere) { unreported_ = unreported_.worst(elsewhere); }

 private:
  enum class State {
    product,  // awaits its carry, with `then`
    carried,  // forward; the register's words are out of date
    loaded,   // forward, and the words agree
  };

  struct Live {
    Reg reg;
    State state;
    Affine then;
  };

  Memory& at(Reg x) { return *registers_.at(static_cast<u32>(x)); }
  bool isLive(Reg x) const { return live_ && live_->reg == x; }
  void storePending();
  void makeForward(Reg x);
  void vacate();
  void vacateToOverwrite(Reg x);

  Device& device_;
  u32 exponent_;
  u32 words_;
  u64 registerBytes_;
  bool fused_;
  Transform transform_;
  Packer packer_;
  std::vector<std::unique_ptr<Memory>> registers_;
  std::optional<Live> live_;
  std::optional<Spectrum> pendingSpectrum_;  // of the live register; a multiplication that follows stores it on the way
  Health unreported_;                        // what read() and note() have collected
};

}  // namespace nightjar
