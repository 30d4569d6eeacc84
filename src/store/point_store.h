// The proof points of one PRP test on disk, and the power of proof that they allow.
//
// Ours are <p>/proof/<k>.point, in the checkpoint format. Those of gpuowl and PRPLL, <p>/proof/<k>, are read where we
// have none, and never written or deleted. Nothing records the power: each start works it out from the files.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "algo/proof_builder.h"
#include "algo/prp.h"
#include "base/chore_thread.h"
#include "base/files.h"
#include "base/log.h"

namespace nightjar {

class PointStore {
 public:
  using FreeBytes = std::function<u64(const fs::path& folder)>;

  // `homes` are folders <p>: the first is written, and all are read. An empty `power` asks for the best.
  PointStore(Log& log, const std::vector<fs::path>& homes, u32 exponent, std::optional<u32> power,
             FreeBytes freeBytes = freeDiskBytes);

  // 0 for no proof. It only ever falls.
  u32 power() const { return power_; }
  u32 lowestUsefulPower() const { return lowestUseful_; }

  // Lowers the power to what the files up to this iteration and the free space allow, saying why.
  void plan(u64 iteration);

  // For Prp, after plan(). The points are written on `disk`, which must be drained before any other call.
  ProofPoints writer(ChoreThread& disk);

  // For ProofBuilder. Reads ahead on other threads.
  PointReader reader() const;

  // Ours, for Outcome::leftovers.
  std::vector<fs::path> files() const;

 private:
  bool exists(u64 iteration) const;
  std::optional<mpz_class> read(u64 iteration) const;
  void write(u32 level, const Snapshot& point);
  u64 bytesWanted(u32 power) const;
  void lowerTo(u32 power, std::string_view why);

  Log& log;
  std::vector<fs::path> folders_;
  u32 exponent_;
  u32 power_;
  u32 lowestUseful_;
  FreeBytes freeBytes_;
};

}  // namespace nightjar
