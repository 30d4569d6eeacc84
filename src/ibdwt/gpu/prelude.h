// Turns a plan into programs: a short prelude of constants, and the kernel files that it specialises.
#pragma once

#include "ibdwt/plan/capacity.h"
#include "ibdwt/plan/device_profile.h"
#include "ibdwt/tables/lanes.h"
#include "ibdwt/tables/roots.h"

namespace nightjar {

constexpr u32 plainGroupSize = 256;  // of the kernels that exchange nothing
constexpr u32 chunkLimbs = 32;       // 32-bit limbs that one thread packs

inline u32 plainGroups(u64 threads) { return static_cast<u32>(ceilDiv(threads, plainGroupSize)); }

// A line of a prelude for each.
std::string define(std::initializer_list<std::pair<const char*, u32>> constants);

// For `fromTable`.
std::string defineTable(const char* name, NumberType type, const Table& table);

// The number type and its DFTs, for kernels outside the passes too. `piece` is that of the spectra.
Source transformSource(NumberType type, u32 piece, const std::string& prelude, const std::vector<std::string>& files);

// `wanted` has a bit for each kernel to be built; see cl/pass/columns.cl and rows.cl.
Source columnSource(const Plan& plan, const Schedule& schedule, CarryShape carry, const DeviceProfile& device,
                    u32 wanted);
Source rowSource(const Plan& plan, const Schedule& schedule, const DeviceProfile& device, u32 wanted);
Source middleSource(const Plan& plan, const DeviceProfile& device);
Source wordSource(NumberType type);

}  // namespace nightjar
