// An Engine that goes wrong on purpose, wrapped round a sound one.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <utility>

#include "engine/gmp_batch_engine.h"
#include "engine/gmp_engine.h"
#include "math/mersenne.h"

namespace nightjar {

// Counts start at 0 and run over all the engines that share this object, so a fault strikes once, not on every retry.
struct Faults {
  static constexpr u64 never = std::numeric_limits<u64>::max();

  u64 flipAtProduct = never;  // flips `bit` in the outcome of that squaring or multiplication
  u64 zeroAtProduct = never;
  u64 flipAtRead = never;  // in the value returned; the register stays right
  u64 zeroAtRead = never;
  u64 flipAtWrite = never;
  u64 deadFromProduct = never;                   // every later read gives 0
  u32 bit = 0;                                   // taken modulo the exponent
  u32 lane = 0;                                  // of a batch, for faults in products; at most the last
  std::function<void(u64 products)> onProducts;  // after each product; to stop a run at a chosen point

  u64 products = 0;
  u64 reads = 0;
  u64 refusedReads = 0;
  u64 writes = 0;
};

class FaultyEngine : public Engine {
 public:
  FaultyEngine(std::unique_ptr<Engine> sound, Faults& faults) : sound_(std::move(sound)), faults_(faults) {}

  Health reported;  // what health() says
  u32 length = 0;   // what words() says, if not 0

  u32 exponent() const override { return sound_->exponent(); }
  u32 words() const override { return length != 0 ? length : sound_->words(); }
  void copy(Reg to, Reg from) override { sound_->copy(to, from); }
  void transform(Spectrum to, Reg from) override { sound_->transform(to, from); }
  u64 checksum(Spectrum y) override { return sound_->checksum(y); }
  Health health() override { return reported; }

  void write(Reg x, const mpz_class& value) override {
    sound_->write(x, faults_.writes++ == faults_.flipAtWrite ? flipped(value) : value);
  }

  mpz_class read(Reg x) override {
    if (!reported.sound()) {
      ++faults_.refusedReads;
      throw UnsoundEngine(reported);
    }
    const u64 index = faults_.reads++;
    if (index == faults_.zeroAtRead || faults_.products > faults_.deadFromProduct) return 0;
    return index == faults_.flipAtRead ? flipped(sound_->read(x)) : sound_->read(x);
  }

  using Engine::square;
  void square(Reg x, u64 count, Affine then) override {
    for (u64 i = 0; i < count; ++i) {
      sound_->square(x, 1, then);
      afterProduct(x);
    }
  }

  void multiply(Reg x, Spectrum y) override {
    sound_->multiply(x, y);
    afterProduct(x);
  }

  void multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) override {
    sound_->multiplyByDifference(x, plus, minus);
    afterProduct(x);
  }

  void correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in) override {
    sound_->correlate(out, taps, in);
  }

  void untransform(Reg to, Spectrum from) override {
    sound_->untransform(to, from);
    afterProduct(to);
  }

 private:
  mpz_class flipped(mpz_class value) const {
    mpz_combit(value.get_mpz_t(), faults_.bit % exponent());
    return reduce(std::move(value), exponent());
  }

  void afterProduct(Reg x) {
    const u64 index = faults_.products++;
    if (index == faults_.flipAtProduct) sound_->write(x, flipped(sound_->read(x)));
    if (index == faults_.zeroAtProduct) sound_->write(x, 0);
    if (faults_.onProducts) faults_.onProducts(faults_.products);
  }

  std::unique_ptr<Engine> sound_;
  Faults& faults_;
};

// A product of all its lanes counts as one.
class FaultyBatchEngine : public GmpBatchEngine {
 public:
  FaultyBatchEngine(u32 exponent, const BatchNeeds& needs, Faults& faults)
      : GmpBatchEngine(exponent, needs), faults_(faults) {}

  std::vector<mpz_class> read(Reg x) override {
    return faults_.reads++ == faults_.zeroAtRead ? std::vector<mpz_class>(lanes()) : GmpBatchEngine::read(x);
  }

  void run(std::span<const Product> program) override {
    for (const Product& product : program) {
      GmpBatchEngine::run({&product, 1});
      const u64 index = faults_.products++;
      if (index == faults_.flipAtProduct || index == faults_.zeroAtProduct) {
        std::vector<mpz_class> values = GmpBatchEngine::read(product.out);
        mpz_class& struck = values[std::min(faults_.lane, lanes() - 1)];
        mpz_combit(struck.get_mpz_t(), faults_.bit % exponent());
        if (index == faults_.zeroAtProduct) struck = 0;
        write(product.out, values);
      }
      if (faults_.onProducts) faults_.onProducts(faults_.products);
    }
  }

 private:
  Faults& faults_;
};

// GMP engines that share one set of faults.
class FaultyEngineSource : public GmpEngineSource {
 public:
  using GmpEngineSource::GmpEngineSource;

  Faults faults;

  std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) override {
    return std::make_unique<FaultyEngine>(GmpEngineSource::create(exponent, needs, caution), faults);
  }

  u32 mostLanes = ~u32{0};  // more are refused, whatever the estimate has promised

  void allow(u64 bytes) { static_cast<GmpEngineSource&>(*this) = GmpEngineSource(bytes); }

  std::unique_ptr<BatchEngine> createBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) override {
    if (needs.lanes > std::min<u64>(mostLanes, estimateBatch(exponent, needs, caution).mostLanes))
      throw Error(Status::memory, "out of resources");
    return std::make_unique<FaultyBatchEngine>(exponent, needs, faults);
  }
};

}  // namespace nightjar
