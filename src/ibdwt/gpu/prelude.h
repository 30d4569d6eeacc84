// Turns a plan into programs: a prelude of constants, and the kernel files that it specialises. cl/README.md lists the
// names.
#pragma once

#include "ibdwt/gpu/batch.h"
#include "ibdwt/gpu/health_flags.h"
#include "ibdwt/gpu/ring_source.h"
#include "ibdwt/plan/capacity.h"
#include "ibdwt/plan/device_profile.h"
#include "ibdwt/plan/local_memory.h"
#include "ibdwt/plan/shapes.h"
#include "ibdwt/tables/lanes.h"

namespace nightjar {

constexpr u32 plainGroupSize = 256;  // of the kernels that exchange nothing
constexpr u32 chunkLimbs = 32;       // 32-bit limbs that one thread packs

inline u32 plainGroups(u64 threads) { return static_cast<u32>(ceilDiv(threads, plainGroupSize)); }

// The host and the kernels share this; the prelude has its size, and the kernels check it.
struct WordLayout {
  u32 exponent, words, height, run;
};

// The kernels of a pass. The first is that of a squaring; a program may have it, the others, or all.
inline constexpr std::array columnKernels{"carryColumns", "toWords", "applyCarries", "fromWords"};
inline constexpr std::array rowKernels{"squareRows",    "multiplyRows",    "multiplyRowsByDifference",
                                       "transformRows", "untransformRows", "transformAndMultiplyRows"};
inline constexpr std::array sumKernels{"squareSums", "multiplySums"};  // the row kernels of a batch
enum class Wanted { first, others, all };

// A batch has a box for every tile, so that a stall leaves no letters behind that a later launch could take for new.
MailShape mailShape(const Plan& plan, const DeviceProfile& device, Serving serving);

// The room of one exponent's steps in the table for Serving::tests.
u32 paddedStepsBytes(const Plan& plan);

u32 columnLocalBytes(const Plan& plan, const GroupLanes& lanes, Serving serving);
Source columnSource(const Plan& plan, const GroupLanes& lanes, CarryShape carry, const DeviceProfile& device,
                    Wanted wanted, Serving serving);

// `lanes` are by part.
u32 rowLocalBytes(const Plan& plan, PartRange parts, std::span<const GroupLanes> lanes);
Source rowSource(const Plan& plan, PartRange parts, std::span<const GroupLanes> lanes, const DeviceProfile& device,
                 Wanted wanted, Serving serving);

// `part` is an index into Plan::parts().
Source middleSource(const Plan& plan, u32 part, const DeviceProfile& device);

Source wordSource(NumberType type);

}  // namespace nightjar
