// Everything the user can ask for, from the pool's config.txt, the folder's config.txt and the command line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"
#include "device/device.h"
#include "gimps/task.h"
#include "tf/tf_stop.h"

namespace nightjar {

// At most one way of naming the cards is used. With none, it is device 0.
struct DeviceChoice {
  bool all = false;
  std::vector<u32> indices;
  std::vector<std::string> pciAddresses, uniqueIds;  // as typed
};

struct StopAfter {
  std::optional<double> seconds;  // empty for "job"
};

struct Options {
  enum class Command {
    work,  // `task` if there is one, otherwise the work file
    help,  // print helpText() and the devices
    version,
    status,
    bench,  // -bench [exponents]
    tune,   // -tune [exponents]
    selfTest,
    verify,   // -verify files
    testPm1,  // -test-pm1 [file]
    hunt,     // -hunt P: `task` is its PRP test, with -tfDone as tfBits
  };
  enum class Engine { automatic, fp64, ntt };
  enum class Stage2 { automatic, paired, poly };

  Command command = Command::work;
  std::optional<Task> task;    // -prp, -ll, -pm1 (with -B1 and -B2 filled in), -tf, -ecm or -hunt; already checked
  std::vector<u32> exponents;  // primes; empty for the built-in list
  std::vector<std::filesystem::path> files;  // already with `dir` before them; none for -test-pm1's built-in list
  bool json = false;
  bool verbose = false;

  // Relative paths are relative to `dir`.
  std::filesystem::path dir = ".";
  std::filesystem::path pool, results, tmpDir;  // empty if not given
  std::string user, computer;
  bool wait = false;
  bool smallestFirst = false;
  std::optional<StopAfter> stopAfter;
  bool mayTellRunningInstance = false;  // the command line has -stopAfter, and at most -dir besides

  DeviceChoice devices;
  std::optional<u32> workers;  // jobs at once on each card; empty to choose
  u64 maxAllocBytes = 0;       // 0 picks a safe amount
  Backend backend = Backend::automatic;
  Engine engine = Engine::automatic;
  std::string fft;  // as typed; empty to choose

  u64 iterations = 0;  // -iters; 0 runs to the end
  u32 block = 0;       // from 10; 0 to choose
  u32 logEvery = 0;    // iterations; 0 to choose
  u32 jacobiEvery = 0;
  u32 checkpointsKept = 0;  // -save; 0 to choose
  bool keepFiles = false;   // -noclean: keep a finished test's checkpoints and proof points

  std::optional<u32> proofPower;  // 0 for no proof; empty for the best power
  bool keepProofPoints = false;   // -keep proof

  std::optional<u64> b1, b2;  // for P-1 work whose line gives none
  std::optional<u32> b2Ratio;
  u32 stage2D = 0;  // 0 to choose
  Stage2 stage2 = Stage2::automatic;

  std::filesystem::path ecmSave;  // the folder for stage 1 in GMP-ECM's format; empty for none

  TfStop tfStop = TfStop::level;

  std::vector<std::string> notices;  // to log once, such as the peers' flags that have no effect
};

}  // namespace nightjar
