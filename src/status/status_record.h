// What only a running instance knows, and leaves in .nightjar/status.json for -status and for its own next start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace nightjar {

struct JobStatus {
  std::string line;         // in full form
  std::string text;         // as on the live line; empty between phases
  u64 done = 0, total = 0;  // steps of the present phase
  double secondsPerStep = 0;
  bool iterations = false;  // the steps are squarings
  u32 errors = 0;
  u32 oneOf = 1;  // jobs that share the card; 0 for one that has left it
};

struct EndedJob {
  double gigahertzDays = 0;
  double seconds = 0;
  u32 oneOf = 1;
};

// The last speed that a card was seen to have at one kind of work.
struct Rate {
  double secondsPerEffort = 0;  // of one job: per unit of effortOf(); 0 if unknown
  u32 oneOf = 1;
};

struct SpeedSample {
  double time = 0;
  double iterationsPerSecond = 0, gigahertzDaysPerDay = 0;  // of the whole card
};

struct CardStatus {
  u32 device = 0;
  std::string name;
  std::string failure;  // for which it was dropped
  u32 errors = 0;       // since the start
  std::vector<JobStatus> jobs;
  std::optional<EndedJob> lastFactoring;  // in memory only

  // StatusBoard keeps these.
  Rate squaring, factoring, curves;
  std::vector<SpeedSample> history;
};

struct StatusRecord {
  double time = 0;  // seconds since 1970, as are all times here
  std::string user, computer;
  std::string pool, results;    // as they were given, so that -status need not be told again
  bool commandLineJob = false;  // the work files are not being served
  std::vector<CardStatus> cards;
};

double timeNow();

// The record is only a report, so it is written without a sync, and one that cannot be read counts as empty.
void saveStatusRecord(const fs::path& store, const StatusRecord& record);
StatusRecord loadStatusRecord(const fs::path& store);

// As replaceFile, without the syncs.
void replaceReport(const fs::path& path, std::string_view text);

}  // namespace nightjar
