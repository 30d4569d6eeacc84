#include "store/point_store.h"

#include <algorithm>
#include <deque>
#include <future>
#include <map>

#include "base/text.h"
#include "gimps/peer_files.h"
#include "store/checkpoint_file.h"

namespace nightjar {
namespace {

constexpr std::string_view pointExtension = ".point";

fs::path ownFile(const fs::path& folder, u64 iteration) {
  return folder / fmt::format("{}{}", iteration, pointExtension);
}

u64 pointFileBytes(u32 exponent) {
  constexpr u64 diskBlock = 4096;
  return peerPointBytes(exponent) + diskBlock;
}

mpz_class decodeOwnPoint(std::string_view bytes, u32 exponent, u64 iteration) {
  Snapshot point = decodeCheckpoint(bytes, exponent, OwlHeader::none).value();
  if (point.position != iteration || point.value("residue") == 0) throw Error(Status::disk, "it holds another point");
  return std::move(point.values["residue"]);
}

// Verifying a proof costs p / 2^power squarings, so one far below the best power would hold up the result.
u32 lowestPowerWorthBuilding(u32 exponent) {
  constexpr u32 mostLevelsLost = 6;
  return std::max(bestProofPower(exponent), mostLevelsLost + 1) - mostLevelsLost;
}

double megabytes(u64 bytes) { return static_cast<double>(bytes) / 1e6; }

std::string readPlaces(const fs::path& file) { return readStartIfPresent(file, mebibyte).value_or(""); }

}  // namespace

PointStore::PointStore(const DiskRetry& retry, PointSettings settings)
    : retry_(retry),
      log(retry.log),
      settings_(std::move(settings)),
      exponent_(settings_.exponent),
      power_(settings_.power.value_or(bestProofPower(exponent_))),
      lowestUseful_(std::clamp(power_, 1U, lowestPowerWorthBuilding(exponent_))) {
  const auto add = [&](const fs::path& folder) {
    const fs::path whole = fs::absolute(folder).lexically_normal();
    const auto same = [&](const fs::path& other) { return fs::absolute(other).lexically_normal() == whole; };
    if (std::ranges::none_of(folders_, same)) folders_.push_back(folder);
  };
  add(settings_.pointFolder / "proof");
  add(settings_.testFolder / "proof");
  std::ranges::for_each(rememberedFolders(), add);
  if (power_ > highestProofPower(exponent_)) lowerTo(highestProofPower(exponent_), "the exponent is small");
}

void PointStore::plan(u64 iteration) {
  if (power_ > 0) lowerForMissing(iteration);
  if (power_ == 0 || iteration == exponent_) return;
  retry_(exponent_, [&] {
    createFolder(folders_[0]);
    requireWritableFolder(folders_[0]);
    rememberPlace();
  });
  try {
    retry_(exponent_, [&] { requireRoom(bytesWanted(power_)); });
  } catch (const Error& trouble) {
    makeRoom(trouble);
  }
  log("{} proof of power {}; its points take {:.1f} MB in {}", exponent_, power_,
      megabytes(pointFileBytes(exponent_) << power_), folders_[0]);
}

std::vector<fs::path> PointStore::rememberedFolders() const {
  std::vector<fs::path> folders;
  const std::string places = readPlaces(placesFile());
  for (const std::string_view line : splitLines(places)) {
    const fs::path place = trim(line);
    if (place.filename() == std::to_string(exponent_)) folders.push_back(place / "proof");
  }
  return folders;
}

// So that a later start with another folder for its points still finds the earlier ones.
void PointStore::rememberPlace() const {
  if (settings_.pointFolder == settings_.testFolder) return;
  const std::string line = storedText(fs::absolute(settings_.pointFolder).lexically_normal()) + '\n';
  const std::string places = readPlaces(placesFile());
  if (places.find(line) != std::string::npos) return;
  createFolder(settings_.testFolder);
  replaceFile(placesFile(), {places, line});
}

void PointStore::lowerForMissing(u64 iteration) {
  const std::vector<u64> lost = missing(power_, iteration);
  if (lost.size() <= mostRecomputed(power_)) return;
  for (const fs::path& folder : rememberedFolders()) {
    if (pathExists(folder)) continue;
    throw Error(Status::disk, "its proof points are in {}, which is not there; if they are lost for good, delete {}",
                folder, placesFile());
  }
  u32 power = power_ - 1;
  while (power >= lowestUseful_ && missing(power, iteration).size() > mostRecomputed(power)) --power;
  const std::string why = fmt::format("{} points are missing, such as {}", lost.size(), ownFile(folders_[0], lost[0]));
  if (power >= lowestUseful_ || iteration == exponent_) return lowerTo(power, why);
  // They may be on a disk that comes back, and would be of no use without the later ones.
  log("{} will have no proof unless its earlier points are back by the end: {}", exponent_, why);
}

// Beside the points, room for the checkpoints of the test and of the build, and for the proof.
u64 PointStore::bytesWanted(u32 power) const {
  constexpr u64 residuesInCheckpoints = 16;
  return (missing(power, exponent_).size() + residuesInCheckpoints + u64{4} * power) * pointFileBytes(exponent_);
}

void PointStore::requireRoom(u64 bytes) const {
  const u64 available = settings_.freeBytes(folders_[0]);
  if (available >= bytes) return;
  throw Error(Status::disk, "a proof of power {} needs {:.1f} MB more in {}, and {:.1f} MB are free", power_,
              megabytes(bytesWanted(power_)), folders_[0], megabytes(available));
}

// Each level has as many points as all below it. Levels are given up only if the rest of the test then really fits,
// and points are deleted from no more than two, since the space may well come back.
void PointStore::makeRoom(const Error& trouble) {
  const u64 available = settings_.freeBytes(folders_[0]);
  if (retry_.stop.requested() || available >= bytesWanted(power_)) throw trouble;
  std::vector<fs::path> spare;
  for (u32 power = power_; power-- > lowestUseful_;) {
    for (const u64 point : levelPoints(exponent_, power + 1)) {
      fs::path file = ownFile(folders_[0], point);
      if (power + 2 >= power_ && pathExists(file)) spare.push_back(std::move(file));
    }
    const u64 wanted = bytesWanted(power);
    if (wanted > available + spare.size() * peerPointBytes(exponent_)) continue;
    if (wanted > available) std::ranges::for_each(spare, removePath);
    return lowerTo(power, trouble.what());
  }
  throw Error(Status::disk, "{}; free {:.1f} MB", trouble.what(),
              megabytes(bytesWanted(lowestUseful_) - std::min(available, bytesWanted(lowestUseful_))));
}

void PointStore::lowerTo(u32 power, std::string_view why) {
  power_ = power >= lowestUseful_ ? power : 0;
  log("{} {}: {}", exponent_, power_ == 0 ? "will have no proof" : fmt::format("proof power lowered to {}", power_),
      why);
}

ProofPoints PointStore::writer(ChoreThread& disk) {
  std::map<u64, u32> levels;
  for (u32 level = 1; level <= power_; ++level) {
    for (const u64 point : levelPoints(exponent_, level)) levels[point] = level;
  }
  ProofPoints points;
  for (const auto& [point, level] : levels) points.iterations.push_back(point);
  points.keep = [this, &disk, levels](u64 iteration, mpz_class residue) {
    disk.post([this, level = levels.at(iteration), iteration, residue = std::move(residue)] {
      keep(level, iteration, residue);
    });
  };
  return points;
}

void PointStore::keep(u32 level, u64 iteration, const mpz_class& residue) {
  const auto writeIfWanted = [&] {
    if (level > power_) return;
    requireRoom(bytesWanted(0) / 2);  // the last of the disk is left to the checkpoints and results
    write(iteration, residue);
  };
  try {
    retry_(exponent_, writeIfWanted);
  } catch (const Error& trouble) {
    makeRoom(trouble);
    writeIfWanted();
  }
}

void PointStore::write(u64 iteration, mpz_class residue) const {
  Snapshot point{.position = iteration};
  point.values["residue"] = std::move(residue);
  createFolder(folders_[0]);
  writeCheckpoint(ownFile(folders_[0], iteration), point, exponent_, OwlHeader::none);
}

PointReader PointStore::reader() const {
  using Reads = std::deque<std::future<std::optional<mpz_class>>>;
  return [this, points = proofPoints(exponent_, power_), reads = std::make_shared<Reads>()](u64 index) {
    constexpr std::size_t mostAhead = 4;
    while (reads->size() < std::min<u64>(mostAhead, points.size() - index)) {
      reads->push_back(std::async(std::launch::async, &PointStore::read, this, points[index + reads->size()]));
    }
    auto next = std::move(reads->front());
    reads->pop_front();
    return next.get();
  };
}

// A file that cannot be read may be sound, so that error goes to the caller.
std::optional<mpz_class> PointStore::read(u64 iteration) const {
  for (const bool own : {true, false}) {
    for (const fs::path& folder : folders_) {
      const fs::path file = own ? ownFile(folder, iteration) : folder / std::to_string(iteration);
      const std::optional<std::string> bytes = readStartIfPresent(file, pointFileBytes(exponent_));
      try {
        if (bytes) return own ? decodeOwnPoint(*bytes, exponent_, iteration) : decodePeerPoint(*bytes, exponent_);
      } catch (const Error& error) {
        log("{} is damaged: {}", file, error.what());
      }
    }
  }
  return std::nullopt;
}

std::vector<u64> PointStore::missing(u32 power, u64 upTo) const {
  std::vector<u64> points = proofPoints(exponent_, power);
  std::erase_if(points, [&](u64 point) {
    return point > upTo || std::ranges::any_of(folders_, [&](const fs::path& folder) {
             return pathExists(ownFile(folder, point)) || pathExists(folder / std::to_string(point));
           });
  });
  std::ranges::sort(points);
  return points;
}

std::vector<fs::path> PointStore::files() const {
  std::vector<fs::path> own;
  for (const fs::path& folder : folders_) {
    for (fs::path& file : listFolder(folder)) {
      // A kill may have left <k>.point.tmp.
      if (file.filename().string().find(pointExtension) != std::string::npos) own.push_back(std::move(file));
    }
  }
  if (pathExists(placesFile())) own.push_back(placesFile());
  return own;
}

}  // namespace nightjar
