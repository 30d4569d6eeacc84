// Makes the middles of a proof from its points (see proof_plan.h).
//
// A middle is the root of a binary tree over the level's points, where a node is left^h * right. The points are taken
// in order, as by a binary counter: a finished left subtree waits, one for each height, until its sibling is ready. Low
// ones, which come and go all the time, wait on the device, and the others on the host.
//
// Nothing checks this work as it goes. The finished proof must be verified.
#pragma once

#include <functional>
#include <vector>

#include "algo/job.h"
#include "algo/proof_plan.h"
#include "engine/engine_source.h"

namespace nightjar {

// The residue at proofPoints()[index], asked for in that order. Nothing ends the proof at the level before.
using PointReader = std::function<std::optional<mpz_class>(u64 index)>;

class ProofBuilder : public Job {
 public:
  enum class Memory {
    lean,  // no more than the PRP test had
    roomy,
  };
  static Needs needs(Memory memory, u32 power);

  // `last` is x_p. A step is a point.
  ProofBuilder(Engine& engine, Memory memory, u32 power, const mpz_class& last, PointReader points,
               const Snapshot* from);

  Progress progress() const override { return {done_, total_}; }
  void advance(u64 steps) override;
  Check check(const Hurry& hurry) override;

  // The middles of the levels that are complete.
  static std::vector<mpz_class> middles(const Snapshot& state);

 private:
  void take(const mpz_class& point);
  void addMiddle(mpz_class middle);
  u64 takenInLevel() const { return done_ + 1 - (u64{1} << hashes_.size()); }
  bool waitsOnDevice(u32 height) const { return height < deviceHeights_; }

  Engine& engine_;
  u32 deviceHeights_;
  std::optional<Spectrum> cube_;
  PointReader points_;
  u64 done_ = 0;
  u64 total_;
  ProofHashes chain_;
  std::vector<u64> hashes_;                  // one a middle
  std::map<std::string, mpz_class> values_;  // the middles, and the subtrees that wait on the host
};

}  // namespace nightjar
