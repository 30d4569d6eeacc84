#include "app/pm1_list.h"

#include <algorithm>
#include <deque>
#include <thread>

#include "base/scratch_folder.h"
#include "base/text.h"
#include "gimps/work_line.h"
#include "work/pm1_work.h"

namespace nightjar {
namespace {

// Spreadsheets may quote any field, and in some countries part them with semicolons.
std::string_view takeCsvField(std::string_view& line) {
  const std::size_t end = std::min(line.find_first_of(",;\t"), line.size());
  std::string_view field = trim(line.substr(0, end));
  line.remove_prefix(std::min(end + 1, line.size()));
  if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"')) field = field.substr(1, field.size() - 2);
  return field;
}

mpz_class takeCsvNumber(std::string_view& line, std::string_view name, const mpz_class& least, u64 most) {
  const std::string_view field = takeCsvField(line);
  if (field.empty() || field.find_first_not_of("0123456789") != std::string_view::npos) {
    throw Error(Status::usage, "{} is {}, not a whole number; a row is exponent,factor,b1,b2", name, excerpt(field));
  }
  mpz_class number(std::string(field), 10);
  if (number < least || (most != 0 && number > big(most))) throw Error(Status::usage, "{} is out of range", name);
  return number;
}

Pm1Case parsePm1Case(std::string_view line) {
  Pm1Case row;
  row.exponent = low32(takeCsvNumber(line, "the exponent", 3, ~u32{0}));
  row.factor = takeCsvNumber(line, "the factor", 2, 0);
  row.bounds.b1 = low64(takeCsvNumber(line, "B1", 2, maxB1));
  row.bounds.b2 = std::max(row.bounds.b1, low64(takeCsvNumber(line, "B2", 0, maxB2)));
  row.longRun = line.find("long run") != std::string_view::npos;
  if (const std::optional<Refusal> refusal = checkTask(row.task())) {
    throw Error(Status::usage, "{}", refusal->explanation);
  }
  return row;
}

bool isPm1Heading(std::string_view line) {
  return std::ranges::all_of(std::array{"exponent", "factor", "b1", "b2"},
                             [&](std::string_view name) { return lowerCase(takeCsvField(line)) == name; });
}

// Stage 2 may find more than it promises.
std::string judgeOutcome(const Pm1Case& row, const Outcome& outcome) {
  mpz_class product = 1;
  std::string found;
  for (const mpz_class& factor : std::get<Pm1Result>(outcome.results.at(0).details).factors) {
    product *= factor;
    found += " " + factor.get_str();
  }
  return product % row.factor == 0 ? "" : "found" + (found.empty() ? " nothing" : found);
}

// Not a spreadsheet's #VALUE! or #N/A in the place of an exponent.
bool isPm1Comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

}  // namespace

std::vector<Pm1Case> parsePm1List(std::string_view text, std::string_view name) {
  if (const auto problem = encodingProblem(text)) throw Error(Status::usage, "{} {}", name, *problem);
  std::vector<Pm1Case> cases;
  std::size_t number = 0;
  for (const std::string_view whole : splitLines(text)) {
    ++number;
    const std::string_view line = trim(whole);
    if (line.find_first_not_of(",;") == std::string_view::npos || isPm1Comment(line) || isPm1Heading(line)) continue;
    try {
      cases.push_back(parsePm1Case(line));
    } catch (const Error& error) {
      throw Error(Status::usage, "{}, line {}: {}", name, number, error.what());
    }
  }
  if (cases.empty()) throw Error(Status::usage, "{} holds no cases", name);
  return cases;
}

void runPm1List(const Context& context, const std::vector<Pm1Case>& cases,
                const std::function<void(const Pm1Case&, const std::string& miss)>& report) {
  struct Running {
    const Pm1Case& row;
    ScratchFolder folder;
    std::optional<PendingOutcome> outcome;  // empty if the case could not run
    std::string miss;

    explicit Running(const Pm1Case& row) : row(row) {}
  };
  std::deque<Running> running;
  const auto reportDownTo = [&](std::size_t most) {
    for (; !running.empty(); running.pop_front()) {
      Running& first = running.front();
      if (first.outcome) {
        if (running.size() <= most && !isReady(*first.outcome)) return;
        context.runner.await(*first.outcome);
        first.miss = judgeOutcome(first.row, first.outcome->get());
      }
      report(first.row, first.miss);
    }
  };

  for (const Pm1Case& row : cases) {
    reportDownTo(std::max(std::thread::hardware_concurrency(), 2U) - 1);
    Running& next = running.emplace_back(row);
    Options options = context.options;
    options.dir = next.folder.path();
    try {
      next.outcome = runPm1({options, context.log, context.stop, context.runner, context.engines, context.device},
                            row.task(), AfterStage1Factor::goOn);
    } catch (const Error& error) {
      if (error.status() != Status::memory) throw;
      next.miss = error.what();
    }
  }
  reportDownTo(0);
}

}  // namespace nightjar
