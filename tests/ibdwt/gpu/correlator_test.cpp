#include "ibdwt/gpu/correlator.h"

#include <gtest/gtest.h>

#include "engine/gmp_engine.h"
#include "ibdwt/gpu/gpu_engine.h"
#include "ibdwt/plan/capacity.h"
#include "support/devices/wrapped_device.h"

namespace nightjar {

TEST(Correlator, EveryLengthFitsThePlainestDevice) {
  const DeviceProfile plain(Capabilities{.maxGroupSize = 256, .localBytes = 32 << 10});
  std::vector<Part> parts;
  for (const NumberType type : numberTypes) std::ranges::copy(partsOf(type, 512), std::back_inserter(parts));
  for (const Part& part : parts) {
    for (u32 inputs = 1; inputs <= longestCorrelation; ++inputs) {
      const CorrelatorShape shape = CorrelatorShape::forInputs(inputs, plain, part);
      ASSERT_TRUE(part.hasRoots(shape.length()));
      ASSERT_GE(shape.length(), inputs);
      ASSERT_LE(shape.groupSize(), plain.maxGroupSize);
      ASSERT_LE(shape.localBytes(), plain.localBytes);
    }
  }
}

class Correlation : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Correlator, Correlation, testing::Values("c1x9.1.10r0w-m1-r12.1.2r0w-t5k16"));

// Left to scripts/slow-checks, as PoCL is slow to compile them.
INSTANTIATE_TEST_SUITE_P(DISABLED_Correlator, Correlation,
                         testing::Values("m31m61-c2x16.1.2r0h-m2-r7.3.2r0h-t1k16",
                                         "m31qf32-c2x4.4.2.2r0h-m1-r6.4.2.2r0w-t2k16"));

TEST_P(Correlation, AgreesWithGmpInPlaceAndAcrossSlabs) {
  const Plan plan = planFromText(GetParam()).value();
  WrappedDevice device;
  // The spectra span several allocations, as they do on a large card.
  device.claimed().maxAllocationBytes = 100 * plan.spectrumPoints(Field::fp64) * sliceBytes * plan.rows.slices();
  const auto exponent = static_cast<u32>((maxBitsPerWord(plan.words(), plan.type()) - 2.5) * plan.words()) | 1;
  const TransformKernels kernels(device, plan, carryShape(plan, exponent, 2.5).value());
  const Needs needs{.spectra = 290, .correlation = 200};
  GpuEngine gpu(device, kernels, exponent, needs, false);
  GmpEngine exact(exponent, needs);
  gmp_randclass random(gmp_randinit_default);

  for (const auto& [n, outputs] : {std::pair{0U, 1U}, {1U, 3U}, {7U, 2U}, {9U, 30U}, {80U, 40U}}) {
    std::vector<Spectrum> taps;
    std::vector<Spectrum> in;
    for (u32 i = 0; i < 3 * n + 1 + outputs; ++i) {
      const Spectrum spectrum{needs.spectra - 1 - i};
      const mpz_class value = random.get_z_bits(exponent);
      for (Engine* engine : std::initializer_list<Engine*>{&gpu, &exact}) {
        engine->write(Reg{0}, value);
        engine->transform(spectrum, Reg{0});
      }
      (i <= n ? taps : in).push_back(spectrum);
    }
    std::vector<Spectrum> out(in.begin(), in.begin() + outputs);
    out.back() = taps.back();
    if (n > 1) in[in.size() - 2] = zeroSpectrum;
    in.back() = in.front();

    gpu.correlate(out, taps, in);
    exact.correlate(out, taps, in);
    for (const Spectrum sum : out) {
      gpu.untransform(Reg{0}, sum);
      exact.untransform(Reg{0}, sum);
      ASSERT_TRUE(gpu.read(Reg{0}) == exact.read(Reg{0})) << n << " taps";
    }
  }
  EXPECT_TRUE(gpu.health().sound());

  // Each spectrum's checksum takes in its own pieces and no others.
  gpu.transform(Spectrum{0}, Reg{0});
  gpu.transform(Spectrum{289}, Reg{0});
  EXPECT_EQ(gpu.checksum(Spectrum{0}), gpu.checksum(Spectrum{289}));
  EXPECT_NE(gpu.checksum(Spectrum{0}), gpu.checksum(Spectrum{1}));
}

}  // namespace nightjar
