#include "ibdwt/tune/timings.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"

namespace nightjar {
namespace {

nlohmann::json readTimings(const fs::path& file) {
  constexpr u64 maxBytes = 16 << 20;
  const auto all = nlohmann::json::parse(readFileIfPresent(file, maxBytes).value_or(""), nullptr, false);
  return all.is_object() ? all : nlohmann::json::object();
}

}  // namespace

Timings::Timings(fs::path file, const Capabilities& device)
    : file_(std::move(file)), key_(fmt::format("{}, {}, nightjar {}", device.name, device.driver, NIGHTJAR_VERSION)) {
  if (file_.empty()) return;
  try {
    const nlohmann::json own = readTimings(file_).at(key_);
    for (const auto& [text, seconds] : own.at("seconds").items()) {
      const auto plan = planFromText(text);
      if (plan && fits(*plan, DeviceProfile(device)) && seconds > 0) add({*plan, seconds});
    }
    if (own.at("slowness") > 0) slowness_ = own.at("slowness");
  } catch (const std::exception&) {
    plans_.clear();
  }
}

std::optional<double> Timings::secondsOf(const Plan& plan) const {
  const auto found = std::ranges::find(plans_, plan, &RankedPlan::plan);
  return found == plans_.end() ? std::nullopt : std::optional(found->seconds);
}

void Timings::add(const RankedPlan& timed) {
  std::erase_if(plans_, [&](const RankedPlan& old) { return old.plan == timed.plan; });
  plans_.insert(std::ranges::upper_bound(plans_, timed.seconds, {}, &RankedPlan::seconds), timed);
}

void Timings::save(Log& log) const {
  if (file_.empty()) return;
  nlohmann::json own{{"slowness", slowness_}, {"seconds", nlohmann::json::object()}};
  for (const RankedPlan& timed : plans_) own["seconds"][toText(timed.plan)] = timed.seconds;
  try {
    createFolder(file_.parent_path());
    nlohmann::json all = readTimings(file_);
    all[key_] = own;
    replaceFile(file_, all.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
  } catch (const Error& error) {
    log("the tuning will not be remembered: {}", error.what());
  }
}

}  // namespace nightjar
