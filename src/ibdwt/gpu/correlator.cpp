#include "ibdwt/gpu/correlator.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <stdexcept>

#include "ibdwt/gpu/ring_source.h"
#include "ibdwt/plan/occupancy.h"
#include "ibdwt/tables/roots.h"

namespace nightjar {
namespace {

constexpr std::array shortCorrelations{16U, 64U, 256U};
constexpr u32 listsPerCorrelation = 3;
constexpr u32 noSpectrum = ~u32{0};

}  // namespace

CorrelatorShape CorrelatorShape::forInputs(u32 inputs, const DeviceProfile& device, const Part& part) {
  // Every stage takes as long as the largest radix, with as many threads as the smallest one needs. Two stages are
  // faster than three as far as they reach.
  const auto cost = [](const CorrelatorShape& shape) {
    return std::pair(shape.mid > 1, shape.outer * shape.outer * shape.mid);
  };
  const bool longCode = part.field == Field::m61;
  const auto mayHold = [&](const CorrelatorShape& shape) {
    if (part.traits().slices == 1) return shape.outer <= 16;
    return shape.outer <= (longCode ? (shape.mid > 1 ? 14 : 8) : (shape.mid > 1 ? 12 : 16));
  };
  CorrelatorShape best{maxValues, maxValues, maxValues};
  for (const u32 outer : radices) {
    for (const u32 inner : radices) {
      for (u32 mid = 1; mid <= outer; ++mid) {
        const CorrelatorShape shape{outer, mid, inner, 1, part};
        const bool falling = outer >= inner && (mid == 1 || (isRadix(mid) && mid >= inner));
        if (falling && mayHold(shape) && part.hasRoots(shape.length()) && shape.length() >= inputs &&
            cost(shape) < cost(best)) {
          best = shape;
        }
      }
    }
  }

  // A thread holds both lists, and in the inner stage roots as well. Many spills would halve the speed, but in FP64 a
  // few cost less than the threads that more registers would displace.
  const u32 held = 2 * part.traits().slices * std::max(2 * best.outer, 3 * best.inner);
  const u32 wanted = longCode ? std::min(held + 56, 255U) : std::min(held + 16, best.mid > 1 ? 128U : 168U);

  // More points make wider reads; small groups let one group's reads overlap another's arithmetic.
  const auto mayDouble = [&] {
    const u32 doubled = 2 * best.groupSize();
    return (best.points < 4 || doubled <= 128) && doubled <= device.maxGroupSize &&
           2 * best.localBytes() <= device.localBytes &&
           (!device.gpu || groupsWithRegisters(wanted, doubled, device) > 0);
  };
  while (mayDouble()) best.points *= 2;
  best.whole = best.localBytes() <= device.localBytes;
  if (device.capsRegisters) {
    const u32 groups = std::max(groupsWithRegisters(wanted, best.groupSize(), device), 1U);
    best.registers = registersForGroups(groups, best.groupSize(), device);
  }
  return best;
}

Source CorrelatorShape::source(u32 slabs) const {
  std::string parameters = "GLOBAL Elem* slab0";
  std::string names = "slab0";
  for (u32 i = 1; i < slabs; ++i) {
    parameters += fmt::format(", GLOBAL Elem* slab{}", i);
    names += fmt::format(", slab{}", i);
  }
  Source source{portText(part.field) + partText(part), {"cl/fft/stage.cl", "cl/pass/correlate.cl"}, registers};
  source.prelude += define({{"OUTER_RADIX", outer},
                            {"MID_RADIX", mid},
                            {"INNER_RADIX", inner},
                            {"INNER_PITCH", innerPitch()},
                            {"POINTS", points},
                            {"GROUP_SIZE", groupSize()},
                            {"LOCAL_BYTES", localBytes()},
                            {"WHOLE_EXCHANGE", whole},
                            {"EXCHANGE_SLICES", localBytes() / sliceBytes},
                            {"BACKWARD_ROOTS", conjugationInverts(part.field, length()) ? 0 : length()},
                            {"SEQUENCE_STRIDE", 0},
                            {"NOTHING", noSpectrum},
                            {"SLABS", slabs}}) +
                    defineTable("INVERSE_LENGTH", part, tabulate(part, 1, {{0, Root::divided}}, length())) +
                    fmt::format("#define SLAB_PARAMETERS {}\n#define SLAB_NAMES {}\n", parameters, names);
  return source;
}

Correlator::Correlator(Device& device, const SpectrumStore& spectra, u32 mostInputs)
    : device_(device), spectra_(spectra) {
  if (mostInputs == 0) return;
  const DeviceProfile profile(device.capabilities());
  for (const u32 inputs : shortCorrelations) {
    if (2 * inputs < mostInputs) sizes_.push_back({CorrelatorShape::forInputs(inputs, profile, spectra.part())});
  }
  sizes_.push_back({CorrelatorShape::forInputs(mostInputs, profile, spectra.part())});

  std::vector<std::future<std::unique_ptr<Program>>> programs;
  programs.reserve(sizes_.size());
  for (const Size& size : sizes_) {
    const Source source = size.shape.source(static_cast<u32>(spectra.slabs().size()));
    programs.push_back(std::async(std::launch::async, [&device, source] { return device.compile(source); }));
  }
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    const CorrelatorShape& shape = sizes_[i].shape;
    sizes_[i].kernel = programs[i].get()->kernel("correlate", shape.groupSize(), shape.localBytes());
    std::vector<Root> roots = firstRoots(shape.length());
    if (!conjugationInverts(shape.part.field, shape.length())) appendBackward(roots, shape.length());
    sizes_[i].roots = device.upload(tabulate(shape.part, shape.length(), roots));
  }
  lists_ = device.allocate(sizeof(u32) * listsPerCorrelation * sizes_.back().shape.length());
}

u64 Correlator::bytes(u32 mostInputs) {
  constexpr u64 longest = 2048;  // of any shape
  return mostInputs == 0 ? 0 : (3 * 2 * sliceBytes + listsPerCorrelation * sizeof(u32)) * longest;
}

// The taps lie on both sides of place 0, so output m lands on place m + n.
void Correlator::run(std::span<const Spectrum> out, std::span<const Spectrum> taps, std::span<const Spectrum> in) {
  const auto size = std::ranges::find_if(sizes_, [&](const Size& each) { return each.shape.length() >= in.size(); });
  if (size == sizes_.end()) throw std::out_of_range("a longer correlation than was asked for");
  const std::size_t length = size->shape.length();
  const auto entry = [&](Spectrum spectrum) {
    if (spectrum == zeroSpectrum) return noSpectrum;
    const auto [slab, index] = spectra_.locate(spectrum);
    return slab << 16 | index;
  };
  std::vector<u32> lists(listsPerCorrelation * length, noSpectrum);
  for (std::size_t i = 0; i < taps.size(); ++i) lists[i] = lists[(length - i) % length] = entry(taps[i]);
  for (std::size_t i = 0; i < in.size(); ++i) lists[length + i] = entry(in[i]);
  for (std::size_t m = 0; m < out.size(); ++m) lists[2 * length + m + taps.size() - 1] = entry(out[m]);
  device_.write(*lists_, std::as_bytes(std::span(lists)));

  const u32 points = spectra_.points();
  const u32 piece = spectra_.piece();
  const u32 stride = spectra_.strideIn(0);
  const u32 lastStride = spectra_.strideIn(static_cast<u32>(spectra_.slabs().size()) - 1);
  u32 firstGroup = 0;
  std::vector arguments{Argument(*lists_), Argument(*size->roots), Argument(firstGroup), Argument(points),
                        Argument(piece),   Argument(stride),       Argument(lastStride)};
  for (const std::unique_ptr<Memory>& slab : spectra_.slabs()) arguments.emplace_back(*slab);

  // A launch must end long before a display's watchdog loses patience, even on a slow card.
  constexpr u64 mostPointsInALaunch = 1 << 27;
  const auto groups = static_cast<u32>(ceilDiv(points, size->shape.points));
  const auto most = static_cast<u32>(mostPointsInALaunch / (length * size->shape.points));
  for (; firstGroup < groups; firstGroup += most)
    device_.enqueue(*size->kernel, std::min(most, groups - firstGroup), arguments);
}

}  // namespace nightjar
