#include "status/status_report.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "gimps/work_line.h"
#include "queue/results_file.h"
#include "queue/work_queue.h"
#include "status/effort.h"

namespace nightjar {
namespace {

struct Entry {
  LineReport report;
  Task task;
  const JobStatus* job = nullptr;  // as it was last seen
  std::size_t card = 0;            // of that job
};

// By the name of its newest checkpoint, <p>-<k>.prp or .ll.
u64 iterationsSaved(const fs::path& home, const Task& task) {
  const bool ll = task.kind == Task::Kind::ll;
  u64 most = 0;
  for (const fs::path& file : listFolder(home / fmt::format("{}{}", ll ? "ll-" : "", task.exponent))) {
    if (file.extension() != (ll ? ".ll" : ".prp")) continue;
    const std::string stem = file.stem().string();
    most = std::max(most, parseNumber<u64>(splitFields(stem, "-").back()).value_or(0));
  }
  return std::min<u64>(most, task.exponent);
}

// A test's proof, and a P-1's second stage, are told apart from the iterations before them by their kind of step.
double fractionDone(const Entry& entry, const fs::path& home, bool running) {
  const Task& task = entry.task;
  const double pm1 = pm1SquaringsOf(task);
  const bool plainTest = task.isTest() && pm1 == 0;
  if (entry.job == nullptr || (plainTest && (!running || entry.job->total == 0))) {
    return plainTest ? static_cast<double>(iterationsSaved(home, task)) / task.exponent : 0;
  }
  const JobStatus& job = *entry.job;
  const double phase = static_cast<double>(job.done) / static_cast<double>(std::max<u64>(job.total, 1));
  if (task.kind == Task::Kind::ecm && job.oneOf == 0) return 1;
  if (pm1 == 0) return plainTest && !job.iterations ? 1 : phase;
  const double ofPm1 = job.oneOf == 0 ? 1 : job.total == 0 ? 0 : (phase + (job.iterations ? 0 : 1)) / 2;
  return ofPm1 * pm1 / (pm1 + testSquaringsOf(task));
}

std::vector<Entry> listLines(const WorkFolder& folder, bool smallestFirst, Log& log) {
  std::vector<Entry> entries;
  for (const FileSet& files : folder.fileSetsAndPool()) {
    const std::string name = folder.nameOf(files.work);
    WorkIndex index(name, smallestFirst, log);
    index.assign(readFileIfPresent(files.work, maxWorkFileBytes).value_or(""));
    index.acceptUnendedLine();
    for (const auto& [line, task] : index.all()) {
      entries.push_back({{name, formatWorkLine(task), std::string(workLineBody(line))}, task});
    }
  }
  return entries;
}

// Running lines go to the front.
void matchJobs(std::vector<Entry>& entries, const StatusRecord& record, bool running) {
  for (std::size_t card = 0; card < record.cards.size(); ++card) {
    for (const JobStatus& job : record.cards[card].jobs) {
      const Task task = parseWorkLine(job.line).task.value_or(Task{});
      if (running && record.commandLineJob && task.exponent != 0) entries.push_back({{"", job.line, job.line}, task});
      const auto entry = std::ranges::find_if(entries, [&](const Entry& each) {
        return sameWork(each.task, task) && each.task.needsPm1First() == task.needsPm1First();
      });
      if (entry == entries.end()) continue;
      entry->job = &job;
      entry->card = card;
      if (running) entry->report.device = record.cards[card].device;
    }
  }
  std::stable_partition(entries.begin(), entries.end(),
                        [](const Entry& entry) { return entry.report.device.has_value(); });
}

// Deals the lines out as the work loop would: each goes to the card that is free first. A card that runs n jobs at
// once has n places, each as fast as one of those jobs.
class Forecast {
 public:
  Forecast(const std::vector<CardStatus>& cards, bool running)
      : cards_(cards), running_(running), busyUntil_(cards.size()) {}

  std::optional<double> add(const Entry& entry) {
    const Task& task = entry.task;
    const std::optional<std::size_t> card = entry.report.device ? entry.card : firstFree(task);
    const Rate rate = card ? rateOf(*card, task) : Rate{};
    if (rate.secondsPerEffort <= 0) blind_ = true;
    if (!card || rate.secondsPerEffort <= 0 || (blind_ && !entry.report.device)) return std::nullopt;

    double seconds = (1 - entry.report.fractionDone) * effortOf(task) * rate.secondsPerEffort;
    if (const JobStatus* job = entry.job; entry.report.device && job->iterations && pm1SquaringsOf(task) == 0) {
      seconds = static_cast<double>(job->total - job->done) * job->secondsPerStep;
    }
    std::vector<double>& places = busyUntil_[*card];
    if (entry.report.device || places.size() < std::max(rate.oneOf, 1U)) return places.emplace_back(seconds);
    return *std::ranges::min_element(places) += seconds;
  }

 private:
  Rate rateOf(std::size_t card, const Task& task) const {
    if (task.kind == Task::Kind::ecm) return cards_[card].curves;
    return task.kind == Task::Kind::factor ? cards_[card].factoring : cards_[card].squaring;
  }

  std::optional<std::size_t> firstFree(const Task& task) const {
    std::optional<std::pair<double, std::size_t>> best;
    for (std::size_t card = 0; card < cards_.size(); ++card) {
      const Rate rate = rateOf(card, task);
      if (rate.secondsPerEffort <= 0 || (running_ && !cards_[card].failure.empty())) continue;
      const std::vector<double>& places = busyUntil_[card];
      const std::pair free(places.size() < std::max(rate.oneOf, 1U) ? 0 : std::ranges::min(places), card);
      if (!best || free < *best) best = free;
    }
    return best ? std::optional(best->second) : std::nullopt;
  }

  const std::vector<CardStatus>& cards_;
  bool running_;  // otherwise the next start tries a dropped card again
  std::vector<std::vector<double>> busyUntil_;
  bool blind_ = false;
};

std::vector<std::string> latestResults(const WorkFolder& folder) {
  constexpr std::size_t mostShown = 10;
  std::map<fs::path, std::string> tails;
  for (const FileSet& files : folder.fileSets()) tails[files.results] = recentResults(files.results);
  std::multimap<std::string, std::string> byTime;
  for (const auto& [path, tail] : tails) {
    for (const std::string_view line : splitLines(tail)) {
      const nlohmann::json result = nlohmann::json::parse(line, nullptr, false);
      if (result.is_object()) byTime.emplace(result.value("timestamp", nlohmann::json()).dump(), trim(line));
    }
  }
  while (byTime.size() > mostShown) byTime.erase(byTime.begin());
  std::vector<std::string> results;
  for (auto& [time, line] : byTime) results.push_back(std::move(line));
  return results;
}

}  // namespace

StatusReport reportOn(const FolderSettings& files, StatusRecord record, bool running) {
  NoLog log;
  const WorkFolder folder(files, log);
  StatusReport report{.folder = folder.home(), .running = running, .time = timeNow(), .secondsLeft = 0};
  std::vector<Entry> entries;
  if (!running || !record.commandLineJob) entries = listLines(folder, files.smallestFirst, log);
  matchJobs(entries, record, running);

  Forecast forecast(record.cards, running);
  for (Entry& entry : entries) {
    entry.report.fractionDone = fractionDone(entry, folder.home(), running);
    const std::optional<double> left = entry.report.secondsLeft = forecast.add(entry);
    report.secondsLeft = left && report.secondsLeft ? std::max(left, report.secondsLeft) : std::nullopt;
    report.lines.push_back(std::move(entry.report));
  }
  if (!running) {
    for (CardStatus& card : record.cards) card.jobs.clear();
  }
  report.record = std::move(record);
  report.results = latestResults(folder);
  return report;
}

StatusReport reportOn(FolderSettings files) {
  StatusRecord record = loadStatusRecord(storeOf(files.folder));
  if (files.pool.empty() && pathExists(files.folder / record.pool)) files.pool = record.pool;
  if (files.results.empty()) files.results = record.results;
  NoLog log;
  return reportOn(files, std::move(record), folderIsInUse(WorkFolder(files, log)));
}

}  // namespace nightjar
