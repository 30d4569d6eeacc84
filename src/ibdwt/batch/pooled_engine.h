// The Engine of a job that has a seat in a LaunchPool.
#pragma once

#include "ibdwt/batch/launch_pool.h"

namespace nightjar {

class PooledEngine : public Engine {
 public:
  // A failure to make the engine is thrown by a later call.
  PooledEngine(std::shared_ptr<LaunchPool> pool, u32 exponent, const Needs& needs);
  PooledEngine(const PooledEngine&) = delete;
  PooledEngine& operator=(const PooledEngine&) = delete;
  ~PooledEngine() override { pool_->release(seat_); }

  u32 exponent() const override { return exponent_; }
  u32 words() const override { return plan().words(); }
  const Plan& plan() const { return pool_->setting().plan; }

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

 private:
  void postSquarings();
  void post(LaunchPool::Call call);
  void await(const LaunchPool::Call& call);

  std::shared_ptr<LaunchPool> pool_;
  u32 exponent_;
  u32 seat_;
  Reg squared_{};
  std::vector<Affine> squarings_;  // gathered into one order, since a Lucas-Lehmer test asks for them one by one
};

}  // namespace nightjar
