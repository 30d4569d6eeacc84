#include "store/checkpoint_file.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/hash.h"
#include "gimps/peer_files.h"
#include "math/bytes.h"

namespace nightjar {
namespace {

constexpr std::string_view checkpointMagic = "NIGHTJAR";
constexpr u64 checkpointVersion = 1;
constexpr u64 verifiedFlag = 1;
constexpr u64 finishedFlag = 2;

// The value that stands in the body of PRPLL's format, and is not stored a second time.
std::string bodyName(OwlHeader header) { return header == OwlHeader::prp ? "product" : "residue"; }

std::string firstLine(const Snapshot& state, u32 exponent, OwlHeader header) {
  const bool ll = header == OwlHeader::ll;
  return encodePeerHeader({.lucasLehmer = ll,
                           .iteration = state.position,
                           .seconds = state.seconds,
                           .block = ll ? 1 : state.counter("block"),
                           .res64 = state.res64,
                           .errors = state.errors},
                          exponent);
}

class CheckpointWriter {
 public:
  explicit CheckpointWriter(const ByteSink& sink) : sink_(sink) {}

  void put(std::string_view bytes) {
    if (bytes.empty()) return;
    crc_ = crc32(bytes, crc_);
    sink_(bytes);
  }

  template <class T>
  void number(T value) {
    const auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    put({raw.data(), raw.size()});
  }

  void blob(std::string_view bytes) {
    number<u64>(bytes.size());
    put(bytes);
  }

  void seal() { number(crc_); }

 private:
  const ByteSink& sink_;
  u32 crc_ = 0;
};

// Never hands out more than the file holds, so no length in it can cause a large allocation.
class CheckpointReader {
 public:
  explicit CheckpointReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(u64 size) {
    if (size > rest_.size()) throw Error(Status::disk, "it is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T = u64>
  T number() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view blob() { return take(number()); }
  bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace

void encodeCheckpoint(const Snapshot& state, u32 exponent, OwlHeader header, const ByteSink& put) {
  CheckpointWriter writer(put);
  const bool hasBody = header != OwlHeader::none;
  if (hasBody) {
    const std::string_view body = viewBytes(state.value(bodyName(header)));
    const std::string padding(residueWordBytes(exponent) - body.size(), '\0');
    writer.put(firstLine(state, exponent, header));
    writer.number<u32>(crc32(padding, crc32(body)));
    writer.put(body);
    writer.put(padding);
  }

  writer.put(checkpointMagic);
  const u64 flags = (state.verified ? verifiedFlag : 0) | (state.finished ? finishedFlag : 0);
  for (const u64 field :
       {checkpointVersion, u64{exponent}, state.position, state.res64, flags, u64{state.errors}, u64{state.words}}) {
    writer.number(field);
  }
  writer.number(state.seconds);
  writer.number<u64>(state.counters.size());
  for (const auto& [name, counter] : state.counters) {
    writer.blob(name);
    writer.number(counter);
  }
  for (const auto& [name, value] : state.values) {
    if (hasBody && name == bodyName(header)) continue;
    writer.blob(name);
    writer.blob(viewBytes(value));
  }
  writer.seal();
}

void writeCheckpoint(const fs::path& file, const Snapshot& state, u32 exponent, OwlHeader header) {
  replaceFileFrom(file, [&](const ByteSink& put) { encodeCheckpoint(state, exponent, header, put); });
}

std::optional<Snapshot> decodeCheckpoint(std::string_view bytes, u32 exponent, OwlHeader header) {
  if (bytes.empty()) throw Error(Status::disk, "it is empty");
  if (header != OwlHeader::none && isPeerCheckpoint(bytes, exponent)) return std::nullopt;
  CheckpointReader whole(bytes);
  const std::string_view content = whole.take(bytes.size() - sizeof(u32));
  if (whole.number<u32>() != crc32(content)) throw Error(Status::disk, "its checksum is wrong");

  Snapshot state;
  CheckpointReader reader(content);
  if (header != OwlHeader::none) {
    reader.take(content.find('\n') + 1 + sizeof(u32));
    state.values[bodyName(header)] = fromBytes(reader.take(residueWordBytes(exponent)));
  }
  if (reader.take(checkpointMagic.size()) != checkpointMagic) throw Error(Status::disk, "it is not of this job");
  if (reader.number() != checkpointVersion) throw Error(Status::usage, "a later version of nightjar wrote it");
  if (reader.number() != exponent) throw Error(Status::disk, "it is for another exponent");
  state.position = reader.number();
  state.res64 = reader.number();
  const u64 flags = reader.number();
  state.verified = (flags & verifiedFlag) != 0;
  state.finished = (flags & finishedFlag) != 0;
  state.errors = static_cast<u32>(reader.number());
  state.words = static_cast<u32>(reader.number());
  state.seconds = reader.number<double>();
  for (u64 count = reader.number(); count > 0; --count) {
    const std::string name(reader.blob());
    state.counters[name] = reader.number();
  }
  while (!reader.empty()) {
    const std::string name(reader.blob());
    state.values[name] = fromBytes(reader.blob());
  }
  return state;
}

}  // namespace nightjar
