// Entries are stored as CBOR, which unlike JSON text can hold paths and comments in any encoding. Version 2 added the
// keys that are read with a default.
#include "queue/journal_entry.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "gimps/work_text.h"

namespace nightjar {
namespace {

constexpr int entryVersion = 2;
constexpr std::array<std::string_view, 4> entryKinds = {"result", "add", "claim", "move"};

nlohmann::json storedPaths(const std::vector<fs::path>& paths) {
  nlohmann::json list = nlohmann::json::array();
  for (const fs::path& path : paths) list.push_back(storedText(path));
  return list;
}

std::vector<fs::path> pathsIn(const nlohmann::json& json, const char* key) {
  const auto texts = json.value(key, std::vector<std::string>());
  return {texts.begin(), texts.end()};
}

}  // namespace

void saveJournalEntry(const fs::path& path, const JournalEntry& entry) {
  nlohmann::json json;
  json["version"] = entryVersion;
  json["kind"] = entryKinds.at(static_cast<std::size_t>(entry.kind));
  json["exponent"] = entry.exponent;
  json["work"] = storedText(entry.work);
  json["results"] = storedText(entry.results);
  json["source"] = storedText(entry.source);
  json["leftovers"] = storedPaths(entry.leftovers);
  json["kept"] = storedPaths(entry.kept);
  json["cancelIn"] = storedPaths(entry.cancelIn);
  json["line"] = entry.line;
  json["rest"] = entry.rest;
  json["factor"] = entry.factor;
  json["withoutAid"] = entry.withoutAid;
  json["lines"] = entry.lines;
  if (entry.resultsSize) json["resultsSize"] = *entry.resultsSize;
  json["staged"] = entry.staged;
  json["addedFrom"] = entry.addedFrom;
  if (entry.addedTo) json["addedTo"] = *entry.addedTo;
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  replaceFile(path, bytes);
}

JournalEntry loadJournalEntry(const fs::path& path) {
  const auto unusable = [&](std::string_view why) {
    return Error(Status::disk, "{} {}. It may hold a result, which the log shows too: save that, then delete the file",
                 path, why);
  };
  try {
    const nlohmann::json json = nlohmann::json::from_cbor(readFile(path, maxWorkFileBytes));
    const auto kind = std::ranges::find(entryKinds, json.at("kind").get<std::string>()) - entryKinds.begin();
    if (json.at("version").get<int>() > entryVersion || kind == std::ssize(entryKinds)) {
      throw unusable("is from a later version");
    }
    JournalEntry entry{.kind = static_cast<JournalEntry::Kind>(kind),
                       .id = path.stem().string(),
                       .exponent = json.at("exponent").get<u32>(),
                       .work = json.at("work").get<std::string>(),
                       .results = json.at("results").get<std::string>(),
                       .source = json.at("source").get<std::string>(),
                       .leftovers = pathsIn(json, "leftovers"),
                       .kept = pathsIn(json, "kept"),
                       .cancelIn = pathsIn(json, "cancelIn"),
                       .line = json.at("line").get<std::string>(),
                       .rest = json.at("rest").get<std::string>(),
                       .factor = json.value("factor", ""),
                       .withoutAid = json.value("withoutAid", false),
                       .lines = json.at("lines").get<std::vector<std::string>>(),
                       .staged = json.at("staged").get<bool>(),
                       .addedFrom = json.value("addedFrom", u64{0}),
                       .stored = true};
    if (json.contains("resultsSize")) entry.resultsSize = json.at("resultsSize").get<u64>();
    if (json.contains("addedTo")) entry.addedTo = json.at("addedTo").get<u64>();
    if (!std::ranges::all_of(entry.lines, [](const std::string& line) { return nlohmann::json::accept(line); })) {
      throw unusable("is damaged");
    }
    return entry;
  } catch (const nlohmann::json::exception&) {
    throw unusable("is damaged");
  }
}

}  // namespace nightjar
