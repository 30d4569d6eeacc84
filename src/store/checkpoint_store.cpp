#include "store/checkpoint_store.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "math/bytes.h"

namespace nightjar {

CheckpointStore::CheckpointStore(Log& log, CheckpointNames names, u32 generations)
    : log(log), names_(std::move(names)), generations_(generations) {
  constexpr u32 usualGenerations = 4;
  if (generations_ == 0) generations_ = usualGenerations;
}

SharedSnapshot CheckpointStore::load(u64 below) {
  for (const u64 position : positions()) {
    if (position >= below) continue;
    if (SharedSnapshot state = read(position)) return state;
  }
  return nullptr;
}

SharedSnapshot CheckpointStore::loadVerified(u64 below) {
  SharedSnapshot state = load(below);
  while (state && !state->verified) state = load(state->position);
  return state;
}

void CheckpointStore::save(const Snapshot& state) {
  createFolder(names_.folder);
  const fs::path file = path(state.position);
  if (pathExists(file) && kindOf(state.position) == Kind::peer) renameFile(file, withSuffix(file, ".peer"));
  loaded_.clear();
  kinds_.erase(state.position);
  writeCheckpoint(file, state, names_.exponent, names_.header);
  kinds_[state.position] = state.verified ? Kind::verified : Kind::unverified;
  try {
    prune(state.position);
  } catch (const Error& error) {
    log("{} keeps its older checkpoints for now: {}", names_.exponent, error.what());
  }
}

void CheckpointStore::requireWritable() const {
  requireWritableFolder(pathExists(names_.folder) ? names_.folder : names_.folder.parent_path());
}

std::vector<fs::path> CheckpointStore::files() {
  std::vector<fs::path> own = unfinishedWrites();
  for (const u64 position : positions()) {
    if (isOwn(position)) own.push_back(path(position));
  }
  return own;
}

fs::path CheckpointStore::path(u64 position, std::string_view suffix) const {
  return names_.folder / fmt::format("{}-{:09}.{}{}", names_.exponent, position, names_.extension, suffix);
}

// Highest first.
std::vector<u64> CheckpointStore::positions(std::string_view suffix) const {
  std::vector<u64> found;
  for (const fs::path& file : listFolder(names_.folder)) {
    const std::string name = file.filename().string();
    const std::string_view digits = std::string_view(name).substr(name.find('-') + 1);
    u64 position = 0;
    std::from_chars(digits.begin(), digits.end(), position);
    if (file == path(position, suffix)) found.push_back(position);
  }
  std::ranges::sort(found, std::greater());
  return found;
}

std::vector<fs::path> CheckpointStore::unfinishedWrites() const {
  std::vector<fs::path> found;
  for (const u64 position : positions(".tmp")) found.push_back(path(position, ".tmp"));
  return found;
}

// A file that cannot be read may be sound, so that error goes to the caller; only proven damage sets it aside.
SharedSnapshot CheckpointStore::read(u64 position) {
  if (SharedSnapshot inUse = loaded_[position].lock()) return inUse;
  const fs::path file = path(position);
  const u64 longest = 32 * residueWordBytes(names_.exponent) + names_.spareBytes;
  const std::optional<std::string> bytes = readStartIfPresent(file, longest);
  kinds_[position] = Kind::gone;
  if (!bytes) return nullptr;
  try {
    std::optional<Snapshot> state = decodeCheckpoint(*bytes, names_.exponent, names_.header);
    if (state && state->position != position) throw Error(Status::disk, "its name does not match its contents");
    kinds_[position] = !state ? Kind::peer : state->verified ? Kind::verified : Kind::unverified;
    SharedSnapshot shared = state ? std::make_shared<Snapshot>(std::move(*state)) : nullptr;
    loaded_[position] = shared;
    return shared;
  } catch (const Error& error) {
    if (error.status() != Status::disk) throw Error(error.status(), "cannot use {}: {}", file, error.what());
    log("{} is damaged: {}; setting it aside as .bad", file, error.what());
  }
  renameFile(file, path(position, ".bad"));
  return nullptr;
}

CheckpointStore::Kind CheckpointStore::kindOf(u64 position) {
  if (!kinds_.contains(position)) read(position);
  return kinds_.at(position);
}

bool CheckpointStore::isOwn(u64 position) {
  return kindOf(position) == Kind::verified || kindOf(position) == Kind::unverified;
}

// Files beyond the one just saved stay: the run has gone back, and they may be sound.
void CheckpointStore::prune(u64 saved) {
  u32 seen = 0;
  u32 seenVerified = 0;
  for (const u64 position : positions()) {
    if (position > saved || !isOwn(position)) continue;
    const bool recent = ++seen <= generations_;
    const bool fallback = kindOf(position) == Kind::verified && ++seenVerified <= std::min(generations_, 2U);
    if (recent || fallback) continue;
    removePath(path(position));
    kinds_.erase(position);
  }
  for (const fs::path& file : unfinishedWrites()) removePath(file);
}

}  // namespace nightjar
