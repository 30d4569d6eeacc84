// What the two methods of P-1's stage 2 share: a product that x^q - 1 divides for every prime q tested so far.
//
// No cheap check of that product is known. A fault can hide a factor but not invent one, and each check confines the
// harm: it recomputes the running powers directly, compares the checksums of the constant spectra, and moves the piece
// of product gathered since the last check into a total on the host, by a multiplication that is done twice.
#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "algo/job.h"
#include "engine/engine.h"
#include "math/pm1/coverage.h"

namespace nightjar {

// Snapshots hold the value "product" and a Coverage.
Coverage coverageOf(const Snapshot& state);

// Before any work, given that the primes up to `done` need no test. `found` multiplies the factors found earlier.
Snapshot stage2Start(const mpz_class& x, u32 exponent, u64 done, const mpz_class& found = 1);

class Stage2 : public Job {
 public:
  static constexpr u32 sharedRegisters = 5;
  static constexpr u32 sharedSpectra = 2;

  Progress progress() const override;
  void advance(u64 steps) override;
  Check check(const Hurry& hurry) override;

 protected:
  static constexpr Reg pieceReg{0};
  static constexpr Reg baseReg{1};
  static constexpr Reg valueReg{2};  // these two and `strideSpectrum` belong to the walk, once one has begun
  static constexpr Reg ratioReg{3};
  static constexpr Reg probeReg{4};  // this and `workSpectrum` are lost in every check and power
  static constexpr Spectrum workSpectrum{0};
  static constexpr Spectrum strideSpectrum{1};

  // `x` is the result of stage 1, and must outlive the job.
  Stage2(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from);

  void expectSteps(u64 steps) { end_ = position_ + std::max<u64>(steps, 1); }

  // One small step, or more chores. Called while there are no chores and b2 is not covered. False ends the slice.
  virtual bool proceed() = 0;

  // Work is cut into chores of a few multiplications, so that a slice can end after any of them.
  void later(std::function<void()> chore) { chores_.push_back(std::move(chore)); }

  void power(Reg to, const mpz_class& exponent);  // of x
  void powerSpectrum(Spectrum to, const mpz_class& exponent);

  // A walk yields x^(scale * t^2) for t = first, first + stride, ..., at two multiplications each.
  void beginWalk(u64 scale, u64 first, u64 stride);
  void walkInto(std::span<const Spectrum> next);

  // These spectra must stay as they are until the next call.
  void guard(std::vector<Spectrum> constants);
  void expect(bool truth) { sound_ = sound_ && truth; }

  Engine& engine() const { return engine_; }

  Coverage coverage_;
  u64 b2_;
  u64 position_;  // steps over all runs: products or blocks
  bool workSpectrumLost_ = false;

 private:
  struct Walk {
    mpz_class scale;
    u64 at = 0;  // the t of valueReg
    u64 stride = 0;
    u64 yielded = 0;
    bool checked = true;
  };

  void testWheelPrimes();
  void checkWalk();
  u64 checksum();
  mpz_class timesPiece(Reg into, Reg by);
  bool finished() const { return begun_ && chores_.empty() && coverage_.done >= b2_; }

  Engine& engine_;
  const mpz_class& x_;
  mpz_class product_;
  u64 end_ = 0;  // of position_; moves on if more steps turn out to be needed
  std::deque<std::function<void()>> chores_;
  Walk walk_;
  std::vector<Spectrum> guarded_;
  u64 guardedSum_ = 0;
  bool begun_ = false;
  bool sound_ = true;
};

}  // namespace nightjar
