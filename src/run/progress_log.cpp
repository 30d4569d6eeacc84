#include "run/progress_log.h"

#include <algorithm>
#include <cmath>

namespace nightjar {

std::string formatWords(u32 words) {
  constexpr double kilo = 1024;
  const bool roundInMegawords = words >= kilo * kilo && words % (1 << 18) == 0;
  return roundInMegawords ? fmt::format("{}M", words / kilo / kilo) : fmt::format("{}K", words / kilo);
}

std::string formatDuration(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d {:02}h", whole / 86400, whole / 3600 % 24);
}

std::function<std::string(const Pace&)> describeAs(std::string activity) {
  return [activity = std::move(activity)](const Pace& pace) {
    return fmt::format("{} {}%", activity, 100 * pace.progress.done / std::max<u64>(pace.progress.total, 1));
  };
}

ProgressLog::~ProgressLog() { log.showLive(""); }

void ProgressLog::transform(u32 words) const {
  const u32 exponent = phase_.exponent;
  if (words == 0) {
    log("{} is too small for a transform, so it runs on the CPU with GMP", exponent);
  } else {
    log("{} FFT: {} ({:.2f} bits a word)", exponent, formatWords(words), static_cast<double>(exponent) / words);
  }
}

void ProgressLog::restart(u64 done) {
  watch_ = {};
  doneAtRestart_ = done;
}

void ProgressLog::measure(u64 done) { secondsPerStep_ = speedSinceRestart(done); }

double ProgressLog::speedSinceRestart(u64 done) const {
  return done > doneAtRestart_ ? watch_.seconds() / static_cast<double>(done - doneAtRestart_) : secondsPerStep_;
}

void ProgressLog::line(Progress progress, std::optional<u64> res64, bool checked, std::string_view remarks) const {
  log("{}{}", text({progress, res64, secondsPerStep_, checked}), remarks);
}

// The host runs ahead of the device, so a fresh measurement needs a few seconds to be believed.
Pace ProgressLog::live(Progress progress) const {
  const bool fresh = secondsPerStep_ == 0 || watch_.seconds() > 5;
  const Pace pace{.progress = progress, .secondsPerStep = fresh ? speedSinceRestart(progress.done) : secondsPerStep_};
  log.showLive(text(pace));
  return pace;
}

std::string ProgressLog::text(const Pace& pace) const {
  const auto [done, total] = pace.progress;
  std::string line = fmt::format("{} ", phase_.exponent);
  if (phase_.describe) {
    line += phase_.describe(pace);
  } else {
    const double percent = 100 * static_cast<double>(done) / static_cast<double>(std::max<u64>(total, 1));
    line += fmt::format("{:2} {} {:.2f}%", phase_.tag.empty() && pace.checked ? "OK" : phase_.tag, done, percent);
    if (pace.res64) line += fmt::format(" {:016x}", *pace.res64);
    line += fmt::format(" {:.0f} us/it", 1e6 * pace.secondsPerStep);
  }
  if (done < total && pace.secondsPerStep > 0) {
    line += "; ETA " + formatDuration(static_cast<double>(total - done) * pace.secondsPerStep);
  }
  return line;
}

}  // namespace nightjar
