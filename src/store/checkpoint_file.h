// A Snapshot as the bytes of one file. docs/checkpoints.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "algo/job.h"
#include "base/files.h"

namespace nightjar {

// What precedes our own data. AutoPrimeNet reads progress from the first line of PRP and LL files.
enum class OwlHeader {
  none,
  prp,  // PRPLL's version 13, from the counter "block" and the value "product"
  ll,   // PRPLL's version 13, from the value "residue", which must be unshifted
};

// The residues go to `put` as they lie in memory, without a copy.
void encodeCheckpoint(const Snapshot& state, u32 exponent, OwlHeader header, const ByteSink& put);

// Atomic and synced.
void writeCheckpoint(const fs::path& file, const Snapshot& state, u32 exponent, OwlHeader header);

// Empty for a whole checkpoint of gpuowl or PRPLL. Throws an Error that names the cause: with Status::disk for damage,
// and with Status::usage for a later version of the format.
std::optional<Snapshot> decodeCheckpoint(std::string_view bytes, u32 exponent, OwlHeader header);

}  // namespace nightjar
