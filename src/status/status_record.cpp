#include "status/status_record.h"

#include <chrono>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/system/system.h"

namespace nightjar {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(JobStatus, line, text, done, total, secondsPerStep, iterations, errors,
                                                oneOf)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Rate, secondsPerEffort, oneOf)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SpeedSample, time, iterationsPerSecond, gigahertzDaysPerDay)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CardStatus, device, name, failure, errors, jobs, squaring, factoring,
                                                curves, history)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StatusRecord, time, user, computer, pool, results, commandLineJob,
                                                cards)

double timeNow() { return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count(); }

void saveStatusRecord(const fs::path& store, const StatusRecord& record) {
  replaceReport(store / "status.json",
                nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

StatusRecord loadStatusRecord(const fs::path& store) {
  try {
    return nlohmann::json::parse(readFile(store / "status.json", 64 * mebibyte)).get<StatusRecord>();
  } catch (const nlohmann::json::exception&) {
    return {};
  } catch (const Error&) {
    return {};
  }
}

void replaceReport(const fs::path& path, std::string_view text) {
  const fs::path draft = withSuffix(path, ".tmp");
  File file(draft, File::Mode::overwrite);
  file.write(text);
  file.close();
  renameReplacing(draft, path);
}

}  // namespace nightjar
