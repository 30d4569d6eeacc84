// Builds the engine of a rung, and tests it before anything is entrusted to it.
#pragma once

#include "base/stop.h"
#include "ibdwt/gpu/gpu_engine.h"
#include "ibdwt/tune/ladder.h"

namespace nightjar {

// One back end of a card, with what is known of it.
struct Workbench {
  Device& device;
  ExperienceFile& experience;
  Log& log;
  const Stop& stop;
  bool verbose = false;
};

struct Trial {
  std::unique_ptr<GpuEngine> engine;  // null if it failed
  KernelFacts worst;                  // the most registers and spills among the kernels of its squaring
  Status status = Status::ok;
  std::string reason;
  bool unbuilt = false;   // so the other carry fails too
  bool tooShort = false;  // its only fault is round-off, which is the exponent's and so is not remembered
};

// A failure, or heavy spills, are added to the bench's experience. What is no fault of the rung, such as a lack of
// memory, is thrown; so is a failure that has cost the device.
Trial tryRung(const Workbench& bench, const Rung& rung, const std::function<const TransformKernels&()>& kernels,
              u32 exponent, const Needs& needs);

// Touches no queue, so it may run on another thread.
TransformKernels kernelsFor(Device& device, const Plan& plan, const Demand& demand, const Needs& needs);

// Of a squaring, over a tenth of a second or more. Nothing if the engine's health fails.
std::optional<double> timeSquarings(Engine& engine);

// Such as "c2x16.16.8r128w-m1-r15.16.8r128w-t8k4 with the fused carry".
std::string toText(const Rung& rung);

// Such as " (128 registers, 24 bytes spilled)", or less if the driver tells less.
std::string toRemark(const KernelFacts& facts);

}  // namespace nightjar
