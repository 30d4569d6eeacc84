#include "store/point_store.h"

#include <algorithm>
#include <deque>
#include <future>
#include <map>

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

}  // namespace

PointStore::PointStore(Log& log, const std::vector<fs::path>& homes, u32 exponent, std::optional<u32> power,
                       FreeBytes freeBytes)
    : log(log),
      exponent_(exponent),
      power_(power.value_or(bestProofPower(exponent))),
      lowestUseful_(std::clamp(power_, 1U, lowestPowerWorthBuilding(exponent))),
      freeBytes_(std::move(freeBytes)) {
  for (const fs::path& home : homes) folders_.push_back(home / "proof");
  folders_.erase(std::unique(folders_.begin(), folders_.end()), folders_.end());
  if (power_ > highestProofPower(exponent)) lowerTo(highestProofPower(exponent), "the exponent is small");
}

void PointStore::plan(u64 iteration) {
  for (u32 level = 1; level <= power_; ++level) {
    const std::vector<u64> points = levelPoints(exponent_, level);
    const auto missing = std::ranges::find_if(points, [&](u64 point) { return point <= iteration && !exists(point); });
    if (missing != points.end())
      lowerTo(level - 1, fmt::format("{} is missing", ownFile(folders_[0], *missing).string()));
  }
  if (power_ == 0 || iteration == exponent_) return;

  createFolder(folders_[0]);
  requireWritableFolder(folders_[0]);
  const u64 available = freeBytes_(folders_[0]);
  u32 fitting = power_;
  while (fitting > 0 && bytesWanted(fitting) > available) --fitting;
  constexpr double megabyte = 1e6;
  const auto megabytes = [](u64 bytes) { return static_cast<double>(bytes) / megabyte; };
  if (fitting < power_) {
    lowerTo(fitting, fmt::format("power {} needs {:.1f} MB more in {}, and {:.1f} MB are free", power_,
                                 megabytes(bytesWanted(power_)), folders_[0].string(), megabytes(available)));
  }
  if (power_ == 0) return;
  log("{} proof of power {}; its points take {:.1f} MB in {}", exponent_, power_,
      megabytes(pointFileBytes(exponent_) << power_), folders_[0].string());
}

// Beside the points, room for the checkpoints of the test and of the build, and for the proof.
u64 PointStore::bytesWanted(u32 power) const {
  constexpr u64 residuesInCheckpoints = 16;
  const auto missing = std::ranges::count_if(proofPoints(exponent_, power), [&](u64 point) { return !exists(point); });
  return (static_cast<u64>(missing) + residuesInCheckpoints + u64{4} * power) * pointFileBytes(exponent_);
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
    const auto point = std::make_shared<Snapshot>(Snapshot{.position = iteration});
    point->values["residue"] = std::move(residue);
    disk.post([this, level = levels.at(iteration), point] { write(level, *point); });
  };
  return points;
}

void PointStore::write(u32 level, const Snapshot& point) {
  try {
    // The highest level is half of all the points, and giving it up keeps room for the rest and for the checkpoints.
    if (power_ > lowestUseful_ && freeBytes_(folders_[0]) < bytesWanted(0) / 2) {
      for (const u64 dropped : levelPoints(exponent_, power_)) removePath(ownFile(folders_[0], dropped));
      lowerTo(power_ - 1, "the disk is nearly full");
    }
    if (level > power_) return;
    writeCheckpoint(ownFile(folders_[0], point.position), point, exponent_, OwlHeader::none);
  } catch (const Error& error) {
    if (level <= power_) lowerTo(level - 1, error.what());
  }
}

PointReader PointStore::reader() const {
  using Reads = std::deque<std::future<std::optional<mpz_class>>>;
  return [this, points = proofPoints(exponent_, power_), reads = std::make_shared<Reads>()](u64 index) {
    constexpr std::size_t mostAhead = 4;
    while (reads->size() < std::min<u64>(mostAhead, points.size() - index)) {
      reads->push_back(std::async(std::launch::async, &PointStore::read, this, points[index + reads->size()]));
    }
    std::optional<mpz_class> point = reads->front().get();
    reads->pop_front();
    if (!point) log("{} the proof cannot use the point at iteration {}", exponent_, points[index]);
    return point;
  };
}

std::optional<mpz_class> PointStore::read(u64 iteration) const {
  for (const bool own : {true, false}) {
    for (const fs::path& folder : folders_) {
      const fs::path file = own ? ownFile(folder, iteration) : folder / std::to_string(iteration);
      try {
        const std::optional<std::string> bytes = readFileIfPresent(file, pointFileBytes(exponent_));
        if (bytes) return own ? decodeOwnPoint(*bytes, exponent_, iteration) : decodePeerPoint(*bytes, exponent_);
      } catch (const Error& error) {
        log("{} is damaged: {}", file.string(), error.what());
      }
    }
  }
  return std::nullopt;
}

bool PointStore::exists(u64 iteration) const {
  return std::ranges::any_of(folders_, [&](const fs::path& folder) {
    return pathExists(ownFile(folder, iteration)) || pathExists(folder / std::to_string(iteration));
  });
}

std::vector<fs::path> PointStore::files() const {
  std::vector<fs::path> own;
  for (const fs::path& folder : folders_) {
    for (fs::path& file : listFolder(folder)) {
      // A kill may have left <k>.point.tmp.
      if (file.filename().string().find(pointExtension) != std::string::npos) own.push_back(std::move(file));
    }
  }
  return own;
}

}  // namespace nightjar
