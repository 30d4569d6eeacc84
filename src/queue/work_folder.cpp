#include "queue/work_folder.h"

#include <algorithm>

#include "base/error.h"

namespace nightjar {
namespace {

constexpr int mostNumberedWorkers = 16;

WorkerFiles workerFiles(const fs::path& folder, const std::string& stem, fs::path results) {
  return {folder / (stem + ".txt"), std::move(results), {folder / (stem + ".add"), folder / (stem + ".add.txt")}};
}

fs::path existingFolder(const fs::path& path) {
  std::error_code code;
  fs::path folder = fs::canonical(path, code);
  if (code) throw Error(Status::usage, "cannot use the folder {}: {}", path.string(), code.message());
  return folder;
}

fs::file_time_type lastResultTime(const WorkerFiles& worker) {
  std::error_code missing;
  return fs::last_write_time(worker.results, missing);  // the earliest possible time if there is none
}

}  // namespace

WorkFolder::WorkFolder(const fs::path& home, const fs::path& pool, const fs::path& results)
    : home_(existingFolder(home)),
      pool_(pool.empty() ? pool : existingFolder(home_ / pool)),
      results_(results.empty() ? results : home_ / results),
      numbered_(pathExists(home_ / "worktodo-0.txt") ||
                (pathExists(home_ / "gpuowl-0.log") && !pathExists(home_ / "worktodo.txt"))) {
  if (pool_ == home_) throw Error(Status::usage, "the pool must not be the instance's own folder; give each a -dir");
  requireWritableFolder(home_);
  if (pathExists(proofs())) requireWritableFolder(proofs());
  for (const WorkerFiles& files : workersAndPool()) {
    requireAppendable(files.work);
    if (files.results.empty()) continue;
    if (files.results.lexically_normal() == files.work) throw Error(Status::usage, "-results names the work file");
    requireAppendable(files.results);
    requireWritableFolder(files.results.parent_path());  // for its lock
  }
  if (!pool_.empty()) requireWritableFolder(pool_);
}

fs::path WorkFolder::certStart(u32 exponent) const {
  const std::string name = fmt::format("M{}.cert", exponent);
  return !pool_.empty() && !pathExists(home_ / name) ? pool_ / name : home_ / name;
}

std::vector<WorkerFiles> WorkFolder::workers() const {
  const auto resultsOr = [&](const fs::path& usual) { return results_.empty() ? usual : results_; };
  std::vector<WorkerFiles> found;
  for (int n = 0; numbered_ && n < mostNumberedWorkers; ++n) {
    WorkerFiles files =
        workerFiles(home_, fmt::format("worktodo-{}", n), resultsOr(home_ / fmt::format("results-{}.txt", n)));
    if (n == 0) files.additions.push_back(home_ / "worktodo.add");
    if (n == 0 || pathExists(files.work)) found.push_back(std::move(files));
  }
  std::ranges::stable_sort(found, {}, lastResultTime);
  if (!numbered_)
    found.push_back(workerFiles(home_, "worktodo", resultsOr((pool_.empty() ? home_ : pool_) / "results.txt")));
  return found;
}

std::vector<WorkerFiles> WorkFolder::workersAndPool() const {
  std::vector<WorkerFiles> found = workers();
  if (!pool_.empty()) found.push_back(workerFiles(pool_, "worktodo", {}));
  return found;
}

}  // namespace nightjar
