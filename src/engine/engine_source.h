// Where engines come from. A job states its needs; the source picks the transform.
#pragma once

#include <memory>

#include "base/error.h"
#include "engine/engine.h"

namespace nightjar {

class BatchEngine;
struct BatchEstimate;
struct BatchNeeds;

struct Needs {
  u32 registers = 1;
  u32 spectra = 0;
  double headroomBits = 0;  // bits a word to give up, for sums of products
  u32 correlation = 0;      // the most inputs of any call to `correlate`
  u64 operations = 0;       // roughly how many products will follow, which tells whether tuning repays its time
};

// What earlier trouble with this job has taught.
struct Caution {
  u32 longerThan = 0;       // the transform must have more words than this
  bool conforming = false;  // use only what the OpenCL standard promises
};

struct Estimate {
  u32 words = 0;
  u64 bytes = 0;  // device memory for the stated needs
  u64 bytesPerSpectrum = 0;
  u64 availableBytes = 0;  // what -maxAlloc and the device leave, after the engines that now exist
  double secondsPerSquaring = 0;
};

class EngineSource {
 public:
  virtual ~EngineSource() = default;

  // Cheap: builds and allocates nothing.
  virtual Estimate estimate(u32 exponent, const Needs& needs, const Caution& caution) = 0;

  // The engine has passed a known-answer test. Throws an Error with Status::memory if the needs do not fit.
  virtual std::unique_ptr<Engine> create(u32 exponent, const Needs& needs, const Caution& caution) = 0;

  // The same for batches; see engine/batch_engine.h.
  virtual BatchEstimate estimateBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) = 0;
  virtual std::unique_ptr<BatchEngine> createBatch(u32 exponent, const BatchNeeds& needs, const Caution& caution) = 0;

  // These two are for all work on the source's device, whether it has engines or not.

  // Throws an Error if work of so many seconds should not be done here.
  virtual void admit(double /*seconds*/) {}

  // Whether the failure is the device's, and another way to drive it has been opened, so that a new start may succeed.
  virtual bool fallBack(const Error& /*failure*/) { return false; }
};

}  // namespace nightjar
