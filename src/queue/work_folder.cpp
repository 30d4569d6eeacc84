#include "queue/work_folder.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr u32 mostNumberedFiles = 64;

FileSet fileSet(const fs::path& folder, const std::string& stem, fs::path results = {}, fs::path log = {}) {
  return {folder / (stem + ".txt"),
          std::move(results),
          std::move(log),
          {folder / (stem + ".add"), folder / (stem + ".add.txt")}};
}

fs::path existingFolder(const fs::path& path) {
  std::error_code code;
  fs::path folder = fs::canonical(path, code);
  if (code) throw Error(Status::usage, "cannot use the folder {}: {}", path, code.message());
  return folder;
}

bool isThere(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

// AutoPrimeNet fetches trial factoring only in its modes for mfaktc and mfakto, and then watches another results file.
// Its settings are lines of "key = value".
std::string usualResultsName(const fs::path& folder, const std::string& before) {
  std::map<std::string, std::string> settings;
  try {
    const std::string text = readFileIfPresent(folder / "prime.ini", mebibyte).value_or("");
    for (const std::string_view line : splitLines(text)) {
      if (const auto parts = splitFields(line, "="); parts.size() == 2) settings.emplace(lowerCase(parts[0]), parts[1]);
    }
  } catch (const Error&) {
    settings.clear();  // it may be another user's, as it can hold a password
  }
  if (settings.empty()) return before;  // also for the moment in which the file is rewritten
  if (lowerCase(settings["mfaktc"]) != "true" && lowerCase(settings["mfakto"]) != "true") return "results.txt";
  return settings.emplace("resultsfile", "results.json.txt").first->second;
}

}  // namespace

WorkFolder::WorkFolder(const FolderSettings& settings, Log& log)
    : home_(existingFolder(settings.folder)),
      pool_(settings.pool.empty() ? fs::path() : existingFolder(home_ / settings.pool)),
      results_(settings.results.empty() ? fs::path() : home_ / settings.results),
      temporary_(settings.tmpDir.empty() ? fs::path() : home_ / settings.tmpDir),
      smallestFirst_(settings.smallestFirst),
      log_(log) {
  if (!pool_.empty() && fs::equivalent(pool_, home_))
    throw Error(Status::usage, "the pool must not be the instance's own folder; give each a -dir");
  findFileSets();
}

void WorkFolder::requireWritable() const {
  requireWritableFolder(home_);
  if (!temporary_.empty()) requireWritableFolder(temporary_);
  if (pathExists(proofs())) requireWritableFolder(proofs());
  for (const FileSet& files : fileSetsAndPool()) {
    requireAppendable(files.work);
    if (files.results.empty()) continue;
    std::error_code notBothThere;
    if (files.results.lexically_normal() == files.work || fs::equivalent(files.results, files.work, notBothThere)) {
      throw Error(Status::usage, "-results names the work file");
    }
    requireAppendable(files.results);
    requireWritableFolder(files.results.parent_path());  // for its lock
  }
  if (!pool_.empty()) requireWritableFolder(pool_);
}

fs::path WorkFolder::certStart(u32 exponent) const {
  const std::string name = fmt::format("M{}.cert", exponent);
  return !pool_.empty() && !pathExists(home_ / name) ? pool_ / name : home_ / name;
}

fs::path WorkFolder::shortened(const fs::path& path) const {
  fs::path relative = path.lexically_relative(home_);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

// As in PRPLL, worktodo-0.txt takes the place of worktodo.txt, which may be an old copy of it.
bool WorkFolder::findFileSets() {
  const auto resultsOr = [&](const fs::path& usual) { return results_.empty() ? usual : results_; };
  const bool numbered =
      isThere(home_ / "worktodo-0.txt") || (isThere(home_ / "gpuowl-0.log") && !isThere(home_ / "worktodo.txt"));
  std::vector<FileSet> found;
  if (!numbered) {
    const fs::path& shared = pool_.empty() ? home_ : pool_;
    resultsName_ = usualResultsName(shared, resultsName_);
    found.push_back(fileSet(home_, "worktodo", resultsOr(shared / resultsName_), home_ / "gpuowl.log"));
  }
  for (u32 n = 0; n < mostNumberedFiles; ++n) {
    FileSet files = fileSet(home_, fmt::format("worktodo-{}", n), resultsOr(home_ / fmt::format("results-{}.txt", n)),
                            home_ / fmt::format("gpuowl-{}.log", n));
    files.number = n;
    const bool main = n == 0 && numbered;
    if (main) files.additions.push_back(home_ / "worktodo.add");
    if (main || isThere(files.work) || std::ranges::any_of(files.additions, isThere)) found.push_back(std::move(files));
  }
  return !std::ranges::equal(std::exchange(sets_, found), found, {}, &FileSet::work, &FileSet::work);
}

std::vector<FileSet> WorkFolder::fileSetsAndPool() const {
  std::vector<FileSet> all = sets_;
  if (!pool_.empty()) all.push_back(fileSet(pool_, "worktodo"));
  return all;
}

WorkFile& WorkFolder::workFile(const fs::path& path) {
  const auto known = files_.find(path);
  if (known != files_.end()) return known->second;
  return files_.try_emplace(path, path, nameOf(path), smallestFirst_, log_).first->second;
}

}  // namespace nightjar
