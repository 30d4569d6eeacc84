// A chain of squarings under the check of Gerbicz (2017), in Li's form (2022) that lets bits multiply by 3.
//
// With blocks of L steps and e_i the L bits of block i, x_(i+1) = x_i^(2^L) * 3^(e_i). The product d of x_0 ... x_(n-1)
// therefore satisfies d * x_n = x_0 * d^(2^L) * 3^(e_0 + ... + e_(n-1)), and an error anywhere breaks that for good.
// Keeping d costs one multiplication a block and a check L squarings. A check within a block finishes the block on a
// scratch register, so every position can be checked and saved.
#pragma once

#include <vector>

#include "algo/job.h"
#include "engine/engine_source.h"

namespace nightjar {

// Computes start^(2^steps) * 3^bits. PRP and CERT have no bits; P-1 starts from 1, with its exponent as the bits.
struct Power {
  mpz_class start = 3;
  u64 steps = 0;
  mpz_class bits = 0;               // below 2^steps
  u32 block = 0;                    // L; 0 picks defaultBlock(steps). A resumed run keeps the block that it began with.
  std::vector<Spectrum> oddPowers;  // of a base that takes the place of 3, as raiseByBits wants them
};

Power powerOfThree(mpz_class bits);  // 3^bits

u32 defaultBlock(u64 steps);
u32 rarelyCheckedBlock(u64 steps);  // for a chain of minutes, checked about once

// Snapshots hold the counter "block" and the values "residue" (x after `position` steps) and "product" (d).
class CheckedPower : public Job {
 public:
  static constexpr Needs needs(u64 steps) { return {.registers = 3, .spectra = 1, .operations = steps}; }

  // `from` is null at the start. The engine's first three registers and first spectrum are taken.
  CheckedPower(Engine& engine, Power power, const Snapshot* from);

  Progress progress() const override { return {position_, power_.steps}; }
  void advance(u64 steps) override;
  Check check(const Hurry& hurry) override;
  std::optional<u64> peek() override;

  // The current x. The chain goes on from the very integer returned, so the next check vouches for it.
  mpz_class residue();

 private:
  mpz_class pin(Reg x);
  mpz_class digit(u64 index) const;
  void raise(Reg x, const mpz_class& bits, u64 from, u64 to);
  bool raiseUnlessHurried(Reg x, const mpz_class& bits, u64 from, u64 to, const Hurry& hurry);
  Verdict checkFirstBlock(const Snapshot& state, const Hurry& hurry);
  Verdict checkProduct(const Hurry& hurry);
  void multiply(Reg x, Reg by);

  Engine& engine_;
  Power power_;
  u64 position_ = 0;
  mpz_class digitSum_ = 0;  // over the blocks that have begun
};

}  // namespace nightjar
