#include "status/status_board.h"

#include <algorithm>

#include "base/background.h"
#include "gimps/work_line.h"
#include "status/effort.h"
#include "status/status_views.h"

namespace nightjar {
namespace {

constexpr double secondsADay = 86400;

// Notes the card's rates, and returns its present speed.
SpeedSample observe(CardStatus& card) {
  SpeedSample speed{.time = timeNow()};
  if (card.lastFactoring) {
    card.factoring = {card.lastFactoring->seconds / card.lastFactoring->gigahertzDays, card.lastFactoring->oneOf};
  }
  for (const JobStatus& job : card.jobs) {
    const Task task = parseWorkLine(job.line).task.value_or(Task{});
    if (task.kind == Task::Kind::factor) {
      // A short job is better told by the last one, with its set-up.
      const double seconds = job.secondsPerStep * static_cast<double>(job.total);
      if (seconds > 10) card.factoring = {seconds / gigahertzDaysOf(task), job.oneOf};
      if (card.factoring.secondsPerEffort > 0)
        speed.gigahertzDaysPerDay += secondsADay / card.factoring.secondsPerEffort;
    } else if (task.kind == Task::Kind::ecm && job.secondsPerStep > 0) {
      card.curves = {job.secondsPerStep * static_cast<double>(job.total) / effortOf(task), job.oneOf};
    } else if (job.iterations && job.secondsPerStep > 0) {
      card.squaring = {job.secondsPerStep / squaringCost(task.exponent), job.oneOf};
      speed.iterationsPerSecond += 1 / job.secondsPerStep;
    }
  }
  return speed;
}

// The samples are seconds apart at first. They thin out as they grow old, until they span a week.
void extend(std::vector<SpeedSample>& history, const SpeedSample& sample) {
  constexpr double week = 7 * secondsADay;
  constexpr double mostSamples = 400;
  std::erase_if(history,
                [&](const SpeedSample& old) { return old.time < sample.time - week || old.time > sample.time; });
  const double spacing = history.empty() ? 0 : std::max(2.0, (sample.time - history.front().time) / mostSamples);
  if (!history.empty() && sample.time < history.back().time + std::min(spacing, 60.0)) return;
  history.push_back(sample);
  if (static_cast<double>(history.size()) <= 2 * mostSamples) return;
  const auto close = [&](const SpeedSample& a, const SpeedSample& b) { return b.time - a.time < spacing; };
  history.erase(std::unique(history.begin(), history.end(), close), history.end());
}

}  // namespace

StatusBoard::StatusBoard(const QueueSettings& settings)
    : files_(settings.files), record_(loadStatusRecord(storeOf(settings.files.folder))) {
  record_.user = settings.user;
  record_.computer = settings.computer;
  record_.pool = storedText(files_.pool);
  record_.results = storedText(files_.results);
  record_.commandLineJob = settings.only.has_value();
}

void StatusBoard::merge(std::vector<CardStatus> cards) {
  for (CardStatus& card : cards) {
    const auto old = std::ranges::find(record_.cards, card.device, &CardStatus::device);
    if (old != record_.cards.end() && old->name == card.name) {
      card.squaring = old->squaring;
      card.factoring = old->factoring;
      card.curves = old->curves;
      card.history = std::move(old->history);
    }
    extend(card.history, observe(card));
  }
  record_.cards = std::move(cards);
  record_.time = timeNow();
}

// The page reads every line of the queue, so a long queue gets it less often.
void StatusBoard::update(std::vector<CardStatus> cards) {
  merge(std::move(cards));
  if (writing_.valid() && !isReady(writing_)) return;
  if (writing_.valid()) secondsBetweenPages_ = std::max(secondsBetweenPages_, writing_.get());
  if (std::exchange(written_, true) && sinceRecord_.seconds() < 2.5) return;
  const bool page = sincePage_.seconds() >= secondsBetweenPages_;
  sinceRecord_ = {};
  if (page) {
    sincePage_ = {};
    secondsBetweenPages_ = 10;
  }
  writing_ = std::async(std::launch::async, [this, record = record_, page] {
    const Stopwatch watch;
    write(record, true, page);
    return 100 * watch.seconds();
  });
}

// A run that was over within a second leaves no page, unless it has an old one to correct.
void StatusBoard::close(const std::vector<CardStatus>& cards) {
  if (writing_.valid()) writing_.wait();
  for (const CardStatus& card : cards) {
    const auto seen = std::ranges::find(record_.cards, card.device, &CardStatus::device);
    if (seen == record_.cards.end()) continue;
    seen->failure = card.failure;
    seen->errors = card.errors;
  }
  record_.time = timeNow();
  std::error_code unknown;
  if (written_ || fs::exists(files_.folder / "status.html", unknown)) write(record_, false, true);
}

void StatusBoard::write(const StatusRecord& record, bool running, bool page) const {
  try {
    saveStatusRecord(storeOf(files_.folder), record);
    if (page) replaceReport(files_.folder / "status.html", statusPage(reportOn(files_, record, running)));
  } catch (const Error&) {
    return;  // a full disk is reported by those who need it
  }
}

}  // namespace nightjar
