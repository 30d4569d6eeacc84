#include "store/pm1_files.h"

#include <algorithm>
#include <charconv>

#include "math/mersenne.h"

namespace nightjar {
namespace {

constexpr std::string_view pm1Prefix = "b1-";

// 0 for any file but a checkpoint of P-1.
u64 b1OfCheckpoint(const fs::path& file) {
  const std::string extension = file.extension().string();
  u64 b1 = 0;
  if (extension.find(pm1Prefix) == 1) {
    std::from_chars(extension.data() + 1 + pm1Prefix.size(), extension.data() + extension.size(), b1);
  }
  return b1;
}

bool isOfStage2(const fs::path& file) {
  return b1OfCheckpoint(file) != 0 && file.extension().string().find("-stage2") != std::string::npos;
}

std::shared_ptr<CheckpointStore> keptStore(Log& log, const fs::path& folder, u32 exponent) {
  return std::make_shared<CheckpointStore>(log, CheckpointNames{folder, exponent, "pm1"}, 1);
}

}  // namespace

Pm1Files::Pm1Files(Log& log, fs::path folder, u32 exponent, u32 generations)
    : log(log), folder_(std::move(folder)), exponent_(exponent), generations_(generations) {}

std::optional<Pm1Kept> Pm1Files::kept(u64 mostB1) const {
  const SharedSnapshot state = keptStore(log, folder_, exponent_)->load(mostB1 + 1);
  if (!state) return std::nullopt;
  return Pm1Kept{state->position, state->counter("b2"), state->value("residue"), state->value("found"), state->words};
}

bool Pm1Files::keep(const Pm1Kept& kept) const {
  Snapshot state{.position = kept.b1, .res64 = res64(kept.x), .verified = true, .finished = true, .words = kept.words};
  state.counters["b2"] = kept.b2;
  state.values["residue"] = kept.x;
  state.values["found"] = kept.found;
  try {
    keptStore(log, folder_, exponent_)->save(state);
    return true;
  } catch (const Error& error) {
    log("{} cannot keep its P-1 for later runs: {}", exponent_, error.what());
    return false;
  }
}

std::shared_ptr<CheckpointStore> Pm1Files::checkpoints(u64 b1, std::string_view phase) const {
  return std::make_shared<CheckpointStore>(
      log, CheckpointNames{folder_, exponent_, fmt::format("{}{}-{}", pm1Prefix, b1, phase)}, generations_);
}

std::vector<fs::path> Pm1Files::leftovers(u64 b1, bool stage2Too) const {
  std::vector<fs::path> files = listFolder(folder_);
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path checkpoint = file.extension() == ".tmp" ? file.stem() : file;
    return b1OfCheckpoint(checkpoint) != b1 || (isOfStage2(checkpoint) && !stage2Too);
  });
  return files;
}

std::vector<fs::path> Pm1Files::keptFiles(u64 finishedB1) const {
  const auto goesOn = [&](const fs::path& file) { return isOfStage2(file) && b1OfCheckpoint(file) != finishedB1; };
  return std::ranges::any_of(listFolder(folder_), goesOn) ? std::vector<fs::path>()
                                                          : keptStore(log, folder_, exponent_)->files();
}

std::vector<u64> Pm1Files::unfinishedB1s() const {
  std::vector<u64> bounds;
  for (const fs::path& file : listFolder(folder_)) {
    if (const u64 b1 = b1OfCheckpoint(file); b1 != 0) bounds.push_back(b1);
  }
  return bounds;
}

bool Pm1Files::hasStage2Checkpoints() const { return std::ranges::any_of(listFolder(folder_), isOfStage2); }

}  // namespace nightjar
