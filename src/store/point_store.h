// The proof points of one PRP test on disk, and the power of proof that they allow.
//
// Ours are <p>/proof/<k>.point, in the checkpoint format. Those of gpuowl and PRPLL, <p>/proof/<k>, are read where we
// have none, and never written or deleted. Nothing records the power: each start works it out from the files.
//
// A test without a proof must be run again in full, so a disk that fails never costs the proof. Every call then throws
// an Error with Status::disk, and can be made again later.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "algo/proof_builder.h"
#include "algo/prp.h"
#include "base/chore_thread.h"
#include "base/files.h"
#include "store/disk_retry.h"

namespace nightjar {

struct PointSettings {
  u32 exponent = 0;
  std::optional<u32> power;  // empty for the best
  fs::path testFolder;       // the folder <p> of the checkpoints
  fs::path pointFolder;      // the folder <p> for new points: the same, or one on another disk
  std::function<u64(const fs::path& folder)> freeBytes = freeDiskBytes;
};

class PointStore {
 public:
  PointStore(const DiskRetry& retry, PointSettings settings);

  // 0 for no proof. It only ever falls.
  u32 power() const { return power_; }
  u32 lowestUsefulPower() const { return lowestUseful_; }

  // How many lost points are worth computing again: together, about a sixteenth of the test.
  static u64 mostRecomputed(u32 power) { return std::max<u64>((u64{1} << power) / 16, 1); }

  // Lowers the power to what the files up to this iteration and the free space allow, saying why. Points whose whole
  // folder is absent may be on a disk that comes back, so that throws.
  void plan(u64 iteration);

  // For Prp, after plan(). The points are written on `disk`, which must be drained before any other call.
  ProofPoints writer(ChoreThread& disk);

  // For ProofBuilder. Reads ahead on other threads.
  PointReader reader() const;

  // Empty for a point that is missing or damaged.
  std::optional<mpz_class> read(u64 iteration) const;
  void write(u64 iteration, mpz_class residue) const;
  std::vector<u64> missing(u32 power, u64 upTo) const;  // rising

  // Ours, for Outcome::leftovers.
  std::vector<fs::path> files() const;

 private:
  fs::path placesFile() const { return settings_.testFolder / "proof-places"; }
  std::vector<fs::path> rememberedFolders() const;
  void rememberPlace() const;
  void lowerForMissing(u64 iteration);
  void keep(u32 level, u64 iteration, const mpz_class& residue);
  void requireRoom(u64 bytes) const;
  void makeRoom(const Error& trouble);
  u64 bytesWanted(u32 power) const;
  void lowerTo(u32 power, std::string_view why);

  DiskRetry retry_;
  Log& log;
  PointSettings settings_;
  u32 exponent_;
  u32 power_;
  u32 lowestUseful_;
  std::vector<fs::path> folders_;  // the first is written, and all are read
};

}  // namespace nightjar
