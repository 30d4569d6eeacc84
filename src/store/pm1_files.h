// What P-1 keeps in an exponent's folder.
//
//   <p>-<n>.b1-<B1>-stage1, -from-<older B1> or -stage2   checkpoints, which go once the result is written
//   <p>-<B1>.pm1                                          what stays, for a later run with larger bounds to build on,
//                                                         until the exponent has a factor or a finished test
#pragma once

#include "store/checkpoint_store.h"

namespace nightjar {

struct Pm1Kept {
  u64 b1 = 0;
  u64 b2 = 0;  // the primes up to here have been through a GCD, or b1
  mpz_class x;
  mpz_class found = 1;  // that GCD
  u32 words = 0;
};

class Pm1Files {
 public:
  Pm1Files(Log& log, fs::path folder, u32 exponent, u32 generations = 0);

  // The one with the largest B1 up to this.
  std::optional<Pm1Kept> kept(u64 mostB1) const;

  // False, with a log line, if the disk failed. The checkpoints hold the same, so they must then stay.
  bool keep(const Pm1Kept& kept) const;

  std::shared_ptr<CheckpointStore> checkpoints(u64 b1, std::string_view phase) const;
  std::vector<fs::path> leftovers(u64 b1, bool stage2Too) const;

  // The .pm1 files, unless a stage 2 that is not among the leftovers of `finishedB1` still builds on them.
  std::vector<fs::path> keptFiles(u64 finishedB1 = 0) const;

  std::vector<u64> unfinishedB1s() const;
  bool hasStage2Checkpoints() const;

 private:
  Log& log;
  fs::path folder_;
  u32 exponent_;
  u32 generations_;
};

}  // namespace nightjar
