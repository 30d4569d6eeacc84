#include "store/checkpoint_store.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "base/files.h"
#include "base/posix.h"
#include "math/bytes.h"

namespace nightjar {
namespace {

class FolderStore : public CheckpointStore {
 public:
  FolderStore(Log& log, CheckpointNames names, u32 generations)
      : log(log), names_(std::move(names)), generations_(generations) {}

  SharedSnapshot load(u64 below) override {
    for (const u64 position : positions()) {
      if (position >= below) continue;
      if (SharedSnapshot state = read(position)) return state;
    }
    return nullptr;
  }

  void save(const Snapshot& state) override {
    createFolder(names_.folder);
    const fs::path file = path(state.position);
    if (pathExists(file) && kindOf(state.position) == Kind::peer) renameFile(file, file.string() + ".peer");
    writeCheckpoint(file, state, names_.exponent, names_.header);
    kinds_[state.position] = state.verified ? Kind::verified : Kind::unverified;
    prune(state.position);
  }

  void requireWritable() override {
    requireWritableFolder(pathExists(names_.folder) ? names_.folder : names_.folder.parent_path());
  }

  std::vector<fs::path> files() override {
    std::vector<fs::path> own = unfinishedWrites();
    for (const u64 position : positions()) {
      if (isOwn(position)) own.push_back(path(position));
    }
    return own;
  }

 private:
  enum class Kind { verified, unverified, peer, gone };

  fs::path path(u64 position, std::string_view suffix = "") const {
    return names_.folder / fmt::format("{}-{:09}.{}{}", names_.exponent, position, names_.extension, suffix);
  }

  // Highest first.
  std::vector<u64> positions(std::string_view suffix = "") const {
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

  std::vector<fs::path> unfinishedWrites() const {
    std::vector<fs::path> found;
    for (const u64 position : positions(".tmp")) found.push_back(path(position, ".tmp"));
    return found;
  }

  // A file that cannot be read may be sound, so that error goes to the caller; only proven damage sets it aside.
  SharedSnapshot read(u64 position) {
    const fs::path file = path(position);
    const u64 limit = 32 * residueWordBytes(names_.exponent) + (u64{1} << 26);
    const bool tooLarge = File(file, File::Mode::read).size() > limit;
    const std::string bytes = tooLarge ? "" : readFile(file, limit);
    try {
      if (tooLarge) throw Error(Status::disk, "it is far too large");
      std::optional<Snapshot> state = decodeCheckpoint(bytes, names_.exponent, names_.header);
      kinds_[position] = Kind::peer;
      if (!state) return nullptr;
      if (state->position != position) throw Error(Status::disk, "its name does not match its contents");
      kinds_[position] = state->verified ? Kind::verified : Kind::unverified;
      return std::make_shared<Snapshot>(std::move(*state));
    } catch (const Error& error) {
      if (error.status() != Status::disk) throw Error(error.status(), "cannot use {}: {}", file.string(), error.what());
      log("{} is damaged: {}; setting it aside as .bad", file.string(), error.what());
    }
    kinds_[position] = Kind::gone;
    renameFile(file, path(position, ".bad"));
    return nullptr;
  }

  Kind kindOf(u64 position) {
    if (!kinds_.contains(position)) read(position);
    return kinds_.at(position);
  }

  bool isOwn(u64 position) { return kindOf(position) == Kind::verified || kindOf(position) == Kind::unverified; }

  // Files beyond the one just saved stay: the run has gone back, and they may be sound.
  void prune(u64 saved) {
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

  Log& log;
  CheckpointNames names_;
  u32 generations_;
  std::map<u64, Kind> kinds_;  // spares reading a file twice
};

}  // namespace

std::shared_ptr<CheckpointStore> openCheckpoints(Log& log, CheckpointNames names, u32 generations) {
  constexpr u32 usualGenerations = 4;
  return std::make_shared<FolderStore>(log, std::move(names), generations != 0 ? generations : usualGenerations);
}

}  // namespace nightjar
