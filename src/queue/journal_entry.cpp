// Tickets are stored as CBOR, which unlike JSON text can hold paths and comments in any encoding.
#include "queue/journal_entry.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "gimps/work_text.h"

namespace nightjar {
namespace {

constexpr int ticketVersion = 1;
constexpr std::array<std::string_view, 4> ticketKinds = {"result", "add", "claim", "move"};

}  // namespace

void saveTicket(const fs::path& path, const JournalEntry& ticket) {
  nlohmann::json json;
  json["version"] = ticketVersion;
  json["kind"] = ticketKinds.at(static_cast<std::size_t>(ticket.kind));
  json["exponent"] = ticket.exponent;
  json["work"] = ticket.work.string();
  json["results"] = ticket.results.string();
  json["source"] = ticket.source.string();
  json["leftovers"] = nlohmann::json::array();
  for (const fs::path& leftover : ticket.leftovers) json["leftovers"].push_back(leftover.string());
  json["line"] = ticket.line;
  json["rest"] = ticket.rest;
  json["lines"] = ticket.lines;
  if (ticket.resultsSize) json["resultsSize"] = *ticket.resultsSize;
  json["staged"] = ticket.staged;
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  replaceFile(path, bytes);
}

JournalEntry loadTicket(const fs::path& path) {
  const auto unusable = [&](std::string_view why) {
    return Error(Status::disk, "{} {}. It may hold a result, which the log shows too: save that, then delete the file",
                 path.string(), why);
  };
  try {
    const nlohmann::json json = nlohmann::json::from_cbor(readFile(path, maxWorkFileBytes));
    const auto kind = std::ranges::find(ticketKinds, json.at("kind").get<std::string>()) - ticketKinds.begin();
    if (json.at("version") != ticketVersion || kind == std::ssize(ticketKinds))
      throw unusable("is from a later version");
    JournalEntry ticket{.kind = static_cast<JournalEntry::Kind>(kind),
                        .id = path.stem().string(),
                        .exponent = json.at("exponent").get<u32>(),
                        .work = json.at("work").get<std::string>(),
                        .results = json.at("results").get<std::string>(),
                        .source = json.at("source").get<std::string>(),
                        .line = json.at("line").get<std::string>(),
                        .rest = json.at("rest").get<std::string>(),
                        .lines = json.at("lines").get<std::vector<std::string>>(),
                        .staged = json.at("staged").get<bool>(),
                        .stored = true};
    for (const nlohmann::json& leftover : json.at("leftovers"))
      ticket.leftovers.emplace_back(leftover.get<std::string>());
    if (json.contains("resultsSize")) ticket.resultsSize = json.at("resultsSize").get<u64>();
    if (!std::ranges::all_of(ticket.lines, [](const std::string& line) { return nlohmann::json::accept(line); })) {
      throw unusable("is damaged");
    }
    return ticket;
  } catch (const nlohmann::json::exception&) {
    throw unusable("is damaged");
  }
}

}  // namespace nightjar
