// The checkpoints and proof points of gpuowl and PRPLL. Both decoders throw an Error with Status::disk that says why
// the bytes are of no use.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

struct PeerCheckpoint {
  bool lucasLehmer = false;
  u64 iteration = 0;  // inside the test, and a multiple of `block`
  mpz_class value;    // LL: the term, unshifted. PRP: the Gerbicz product, without the current residue.
  std::optional<double> seconds;

  // PRP only.
  u64 block = 1;
  u64 res64 = 0;
  u32 errors = 0;
};

// Versions 9 to 13 of "OWL PRP", and "OWL LL 13". Empty for a file of nightjar's, which goes on where theirs end.
std::optional<PeerCheckpoint> decodePeerCheckpoint(std::string_view bytes, u32 exponent);

// The first line of version 13, which is how our own PRP and LL checkpoints begin. `state.value` plays no part.
std::string encodePeerHeader(const PeerCheckpoint& state, u32 exponent);

// By its beginning and its length alone: a peer's file ends with its one residue.
bool isPeerCheckpoint(std::string_view bytes, u32 exponent);

// A residue in whole words, with its CRC before it (PRPLL) or after it (gpuowl 7).
mpz_class decodePeerPoint(std::string_view bytes, u32 exponent);
u64 peerPointBytes(u32 exponent);

// AutoPrimeNet reads the progress of trial factoring from a file with the name and the line of mfaktc's checkpoint.
// Ours counts in millionths where mfaktc counts its 420 or 4620 classes, so mfaktc cannot take it for its own.
std::string tfProgressName(u32 exponent, u32 bitLow, u32 bitHigh);
std::string tfProgressLine(u32 exponent, u32 bitLow, u32 bitHigh, double share, double seconds);

}  // namespace nightjar
