// Edits are stored as CBOR, which unlike JSON text can hold comments in any encoding.
#include "queue/work_edit.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "gimps/work_text.h"

namespace nightjar {
namespace {

constexpr int workEditVersion = 1;

}  // namespace

bool WorkEdit::appliesTo(std::string_view bytes) const {
  if (bytes == before) return true;
  if (bytes.size() != before.size()) return false;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != before[i] && bytes[i] != after[i]) return false;
  }
  return true;
}

void saveWorkEdit(const fs::path& path, const WorkEdit& edit) {
  const nlohmann::json json{{"version", workEditVersion}, {"offset", edit.offset}, {"before", edit.before},
                            {"after", edit.after},        {"line", edit.line},     {"replacement", edit.replacement}};
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  replaceFile(path, bytes);
}

WorkEdit loadWorkEdit(const fs::path& path) {
  const auto unusable = [&](std::string_view why) {
    return Error(Status::disk, "{} {}. Look over the work file beside it, then delete it", path, why);
  };
  try {
    const nlohmann::json json = nlohmann::json::from_cbor(readFile(path, 4 * maxWorkFileBytes));
    if (json.at("version") != workEditVersion) throw unusable("is from a later version");
    WorkEdit edit{json.at("offset").get<u64>(), json.at("before").get<std::string>(),
                  json.at("after").get<std::string>(), json.at("line").get<std::string>(),
                  json.at("replacement").get<std::string>()};
    if (edit.before.size() != edit.after.size()) throw unusable("is damaged");
    return edit;
  } catch (const nlohmann::json::exception&) {
    throw unusable("is damaged");
  }
}

}  // namespace nightjar
