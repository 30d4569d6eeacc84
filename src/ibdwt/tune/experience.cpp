#include "ibdwt/tune/experience.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/stopwatch.h"
#include "base/system/system.h"

namespace nightjar {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rates, memoryBytes, cacheBytes, usableCacheBytes, fp64, fp32, wideProducts)

namespace {

using Json = nlohmann::json;

Json readAllCards(const fs::path& file) {
  const Json all = Json::parse(readFileIfPresent(file, 16 * mebibyte).value_or(""), nullptr, false);
  return all.is_object() ? all : Json::object();
}

bool isPlausible(const Rates& rates, const Capabilities& device) {
  return std::min({rates.memoryBytes, rates.cacheBytes, rates.fp32, rates.wideProducts}) > 0 &&
         rates.usableCacheBytes >= 0 && (rates.fp64 > 0 || !device.fp64);
}

Experience experienceFrom(const Json& json, const DeviceProfile& device) {
  Experience known;
  if (json.contains("rates") && isPlausible(json["rates"], device)) known.rates = json["rates"].get<Rates>();
  for (const auto& [text, seconds] : json.at("seconds").items()) {
    const auto plan = planFromText(text);
    if (plan && fits(*plan, device) && seconds > 0) known.addTiming({*plan, seconds});
  }
  if (json.at("slowness") > 0) known.slowness = json.at("slowness");
  known.tuned = json.value("tuned", known.tuned);
  known.spills = json.value("spills", known.spills);
  known.failures = json.value("failures", known.failures);
  return known;
}

Json jsonFrom(const Experience& known) {
  Json json{{"slowness", known.slowness},
            {"seconds", Json::object()},
            {"tuned", known.tuned},
            {"spills", known.spills},
            {"failures", known.failures}};
  if (known.rates) json["rates"] = *known.rates;
  for (const RankedPlan& timing : known.timed) json["seconds"][toText(timing.plan)] = timing.seconds;
  return json;
}

// On a file of its own, since the other is replaced at each save. It ends when the File is closed.
File lockFor(const fs::path& file) {
  constexpr double longestWait = 60;
  createFolder(file.parent_path());
  File lock(withSuffix(file, ".lock"), File::Mode::update);
  for (const Stopwatch watch; !lock.tryLock(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    if (watch.seconds() > longestWait) throw Error(Status::busy, "another instance keeps {} locked", file);
  }
  return lock;
}

}  // namespace

std::optional<double> Experience::secondsOf(const Plan& plan) const {
  const auto found = std::ranges::find(timed, plan, &RankedPlan::plan);
  return found == timed.end() ? std::nullopt : std::optional(found->seconds);
}

void Experience::addTiming(const RankedPlan& timing) {
  std::erase_if(timed, [&](const RankedPlan& old) { return old.plan == timing.plan; });
  timed.insert(std::ranges::upper_bound(timed, timing.seconds, {}, &RankedPlan::seconds), timing);
}

ExperienceFile::ExperienceFile(fs::path file, const Capabilities& device, Log& log)
    : file_(std::move(file)),
      device_(device),
      key_(fmt::format("{}, {}, nightjar {}", device.name, device.driver, NIGHTJAR_VERSION)),
      log(log) {
  reload();
}

void ExperienceFile::reload() {
  if (file_.empty()) return;
  try {
    known_ = experienceFrom(readAllCards(file_).at(key_), device_);
  } catch (const std::exception&) {  // nothing of use there, so what is known stays
  }
}

void ExperienceFile::update(const std::function<void(Experience&)>& change) {
  std::optional<File> lock;
  try {
    if (!file_.empty()) lock = lockFor(file_);
  } catch (const Error& error) {
    giveUpFile(error.what());
  }
  reload();
  change(known_);
  if (file_.empty()) return;
  try {
    Json all = readAllCards(file_);
    all[key_] = jsonFrom(known_);
    replaceFile(file_, all.dump(1, ' ', false, Json::error_handler_t::replace));
  } catch (const Error& error) {
    giveUpFile(error.what());
  }
}

void ExperienceFile::giveUpFile(std::string_view reason) {
  log("the tuning will not be remembered: {}", reason);
  file_.clear();
}

}  // namespace nightjar
