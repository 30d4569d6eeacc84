#include "gimps/peer_files.h"

#include <sstream>
#include <string>

#include "base/error.h"
#include "base/hash.h"
#include "math/bytes.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

constexpr std::size_t crcBytes = 4;
constexpr u32 tfProgressParts = 1'000'000;

// The numbers of a first line, each after its fixed text.
class PeerHeader {
 public:
  explicit PeerHeader(std::string_view line) : fields_(std::string(line)) {}

  template <class T = u64>
  T next(std::string_view label = " ", std::ios_base& (*base)(std::ios_base&) = std::dec) {
    std::string found(label.size(), '\0');
    T value{};
    fields_.read(found.data(), std::ssize(found)) >> base >> value;
    if (!fields_ || found != label) throw Error(Status::disk, "its first line is damaged");
    return value;
  }

 private:
  std::istringstream fields_;
};

mpz_class checkedWords(std::string_view words, std::optional<u64> crc, u32 exponent) {
  if (crc && *crc != crc32(words)) throw Error(Status::disk, "its CRC is wrong");
  mpz_class value = reduce(fromBytes(words), exponent);
  if (value == 0) throw Error(Status::disk, "its residue is zero");
  return value;
}

}  // namespace

std::optional<PeerCheckpoint> decodePeerCheckpoint(std::string_view bytes, u32 exponent) {
  constexpr std::size_t longestLine = 256;
  constexpr u64 largestBlock = 1'000'000;
  const std::string_view line = bytes.substr(0, bytes.substr(0, longestLine).find('\n') + 1);
  std::string_view body = bytes.substr(line.size());

  PeerHeader header(line);
  PeerCheckpoint state{.lucasLehmer = line.starts_with("OWL LL ")};
  const u64 version = header.next(state.lucasLehmer ? "OWL LL " : "OWL PRP ");
  if (version < (state.lucasLehmer ? 13 : 9) || version > 13) {
    throw Error(Status::disk, "version {} of this format is not supported", version);
  }
  const auto label = [&](std::string_view name) { return version == 13 ? name : " "; };
  if (header.next(label(" N=1*2^")) != exponent) throw Error(Status::disk, "it is for another exponent");
  state.iteration = header.next(label("-1 k="));
  if (!state.lucasLehmer) {
    state.block = header.next(label(" block="));
    state.res64 = header.next(label(" res64="), std::hex);
    if (version > 9) state.errors = header.next<u32>(label(" err="));
  }
  if (version == 13) state.seconds = header.next<double>(" time=");

  std::optional<u64> crc;
  if (version == 12) crc = header.next();
  if (version == 13 && body.size() > crcBytes) {
    crc = res64(fromBytes(body.substr(0, crcBytes)));
    body.remove_prefix(crcBytes);
  }
  const std::size_t size = residueWordBytes(exponent);
  if (body.size() < size) throw Error(Status::disk, "it is cut short");
  if (version == 13 && body.size() > size) return std::nullopt;

  const u64 end = state.lucasLehmer ? exponent - 2 : exponent;
  if (state.block == 0 || state.block > largestBlock || state.iteration % state.block != 0 || state.iteration == 0 ||
      state.iteration >= end) {
    throw Error(Status::disk, "iteration {} is no place to resume from", state.iteration);
  }
  state.value = checkedWords(body.substr(0, size), crc, exponent);
  return state;
}

std::string encodePeerHeader(const PeerCheckpoint& state, u32 exponent) {
  const std::string check =
      state.lucasLehmer ? "" : fmt::format(" block={} res64={:016x} err={}", state.block, state.res64, state.errors);
  return fmt::format("OWL {} 13 N=1*2^{}-1 k={}{} time={:f}\n", state.lucasLehmer ? "LL" : "PRP", exponent,
                     state.iteration, check, state.seconds.value_or(0));
}

bool isPeerCheckpoint(std::string_view bytes, u32 exponent) {
  if (!bytes.starts_with("OWL ")) return false;
  const std::size_t rest = bytes.size() - (bytes.find('\n') + 1);
  return rest == residueWordBytes(exponent) || rest == residueWordBytes(exponent) + crcBytes;
}

u64 peerPointBytes(u32 exponent) { return residueWordBytes(exponent) + crcBytes; }

mpz_class decodePeerPoint(std::string_view bytes, u32 exponent) {
  if (bytes.size() != peerPointBytes(exponent)) throw Error(Status::disk, "its length is wrong");
  const std::string_view afterCrc = bytes.substr(crcBytes);
  if (fromBytes(bytes.substr(0, crcBytes)) == crc32(afterCrc)) return checkedWords(afterCrc, std::nullopt, exponent);
  const std::size_t size = residueWordBytes(exponent);
  return checkedWords(bytes.substr(0, size), res64(fromBytes(bytes.substr(size))), exponent);
}

std::string tfProgressName(u32 exponent, u32 bitLow, u32 bitHigh) {
  return fmt::format("M{}_{}-{}_{}.ckp", exponent, bitLow, bitHigh, tfProgressParts);
}

// After the colon: the last part that is done, no factors, milliseconds so far, and a checksum.
std::string tfProgressLine(u32 exponent, u32 bitLow, u32 bitHigh, double share, double seconds) {
  const u32 last = std::max(static_cast<u32>(share * tfProgressParts), 1U) - 1;
  const std::string line = fmt::format("M{} {} {} {} nightjar-{}: {} 0 0 {:.0f}", exponent, bitLow, bitHigh,
                                       tfProgressParts, NIGHTJAR_VERSION, last, 1000 * seconds);
  return fmt::format("{} {:08X}\n", line, crc32(line));
}

}  // namespace nightjar
