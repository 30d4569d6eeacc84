#include "ibdwt/batch/pooled_engine.h"

#include <utility>

namespace nightjar {
namespace {

// A shorter run between two other calls, as in a power, does not repay its way into the batch and out again.
constexpr std::size_t shortestSharedRun = 8;

}  // namespace

PooledEngine::PooledEngine(std::shared_ptr<LaunchPool> pool, u32 exponent, const Needs& needs)
    : pool_(std::move(pool)), exponent_(exponent), seat_(pool_->take(exponent, needs)) {}

void PooledEngine::write(Reg x, const mpz_class& value) {
  post([=](Engine& engine) { engine.write(x, value); });
}

mpz_class PooledEngine::read(Reg x) {
  mpz_class value;
  await([&](Engine& engine) { value = engine.read(x); });
  return value;
}

void PooledEngine::copy(Reg to, Reg from) {
  post([=](Engine& engine) { engine.copy(to, from); });
}

void PooledEngine::square(Reg x, u64 count, Affine then) {
  if (x != squared_) postSquarings();
  squared_ = x;
  for (u64 i = 0; i < count; ++i) {
    squarings_.push_back(then);
    if (squarings_.size() > pool_->setting().mostQueued / 4) postSquarings();
  }
}

void PooledEngine::transform(Spectrum to, Reg from) {
  post([=](Engine& engine) { engine.transform(to, from); });
}

void PooledEngine::untransform(Reg to, Spectrum from) {
  post([=](Engine& engine) { engine.untransform(to, from); });
}

void PooledEngine::multiply(Reg x, Spectrum y) {
  post([=](Engine& engine) { engine.multiply(x, y); });
}

void PooledEngine::multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) {
  post([=](Engine& engine) { engine.multiplyByDifference(x, plus, minus); });
}

void PooledEngine::correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps,
                             std::span<const Spectrum> in) {
  await([&](Engine& engine) { engine.correlate(out, taps, in); });
}

u64 PooledEngine::checksum(Spectrum y) {
  u64 sum = 0;
  await([&](Engine& engine) { sum = engine.checksum(y); });
  return sum;
}

Health PooledEngine::health() {
  Health health;
  await([&](Engine& engine) { health = engine.health(); });
  return health;
}

void PooledEngine::postSquarings() { pool_->square(seat_, squared_, std::exchange(squarings_, {})); }

void PooledEngine::post(LaunchPool::Call call) {
  if (!squarings_.empty() && squarings_.size() < shortestSharedRun) {
    pool_->call(seat_, [x = squared_, squarings = std::exchange(squarings_, {})](Engine& engine) {
      for (const Affine& then : squarings) engine.square(x, 1, then);
    });
  }
  postSquarings();
  pool_->call(seat_, std::move(call));
}

// Even a short run is shared here, so the known-answer test covers the batch's kernels.
void PooledEngine::await(const LaunchPool::Call& call) {
  postSquarings();
  pool_->inspect(seat_, call);
}

}  // namespace nightjar
