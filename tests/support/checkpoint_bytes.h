// A whole checkpoint file in memory.
#pragma once

#include "store/checkpoint_file.h"

namespace nightjar {

inline std::string checkpointBytes(const Snapshot& state, u32 exponent, OwlHeader header) {
  std::string bytes;
  encodeCheckpoint(state, exponent, header, [&](std::string_view part) { bytes += part; });
  return bytes;
}

}  // namespace nightjar
