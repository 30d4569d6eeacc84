// Runs every kernel of two small plans once, for Oclgrind to watch. The argument is "fused" or "conforming", which also
// runs an on-chip batch.
#include <fmt/core.h>

#include "engine/known_answer.h"
#include "ibdwt/chip/chip_engine.h"
#include "ibdwt/gpu/gpu_engine.h"
#include "ibdwt/plan/capacity.h"

int main(int argc, char** argv) try {
  using namespace nightjar;
  const bool fused = argc > 1 && std::string_view(argv[1]) == "fused";
  const auto device = openDevice({});
  for (const char* text : {"c2x3.2.2r0w-m1-r3.2.2r0w-t2k16", "c1x3.1.4r0h-m3-r3.2.2r0h-t1k16"}) {
    const Plan plan = planFromText(text).value();
    const u32 exponent = 17 * plan.words() + 1;
    const Needs needs{.spectra = 2};
    const TransformKernels kernels(*device, plan, carryShape(plan, exponent, 0).value());
    GpuEngine engine(*device, kernels, exponent, needs, fused);
    if (!checkKnownAnswer(engine, needs).passed()) throw std::runtime_error(text);
    engine.checksum(Spectrum{0});
    engine.untransform(Reg{0}, Spectrum{1});
    engine.read(Reg{0});
  }
  if (fused) return 0;
  const ChipPlan plan{{.sequences = 1, .outer = 2, .mid = 3, .inner = 4}, 2};
  ChipEngine batch(*device, {.plan = plan, .seconds = 1e-4}, 17 * plan.words() + 1, {.lanes = 3});
  if (!checkKnownAnswer(batch).passed()) throw std::runtime_error(toText(plan));
  return 0;
} catch (const std::exception& error) {
  fmt::print("failed: {}\n", error.what());
  return 1;
}
