#include "app/pm1_list.h"

#include <algorithm>
#include <array>
#include <deque>
#include <thread>

#include "base/scratch_folder.h"
#include "base/text.h"
#include "gimps/work_line.h"
#include "work/pm1_work.h"

namespace nightjar {
namespace {

constexpr std::array<std::string_view, 4> pm1ColumnNames{"exponent", "factor", "b1", "b2"};

// How a spreadsheet has saved the list. It may quote any field, and in some countries parts them with semicolons.
struct Pm1Table {
  std::string separators = ",;\t";
  std::array<std::size_t, 4> columns{0, 1, 2, 3};  // of pm1ColumnNames

  std::vector<std::string_view> fields(std::string_view line) const {
    std::vector<std::string_view> all;
    bool quoted = false;  // a separator between quotes belongs to its field
    for (const std::string_view piece : splitFields(line, separators)) {
      if (!quoted) all.push_back(piece);
      all.back() = {all.back().data(), piece.data() + piece.size()};
      quoted = quoted != (std::ranges::count(piece, '"') % 2 != 0);
    }
    for (std::string_view& field : all) {
      if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"'))
        field = trim(field.substr(1, field.size() - 2));
    }
    return all;
  }

  // Takes Excel's line "sep=;" and the row of headings. False for any other line.
  bool learnFrom(std::string_view whole) {
    std::string_view line = trim(whole);
    if (line.starts_with('"') && line.find("sep=") == 1) line = line.substr(1, line.size() - 2);
    if (lowerCase(line).starts_with("sep=")) {
      separators = line.size() > 4 ? line.substr(4, 1) : "\t";  // a tab has been trimmed away
      return true;
    }
    const std::string lower = lowerCase(whole);
    const std::vector<std::string_view> names = fields(lower);
    if (std::ranges::count_if(pm1ColumnNames, [&](auto name) { return std::ranges::count(names, name) != 0; }) < 2) {
      return false;
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i] = static_cast<std::size_t>(std::ranges::find(names, pm1ColumnNames[i]) - names.begin());
      if (columns[i] == names.size()) throw Error(Status::usage, "no column is headed {}", pm1ColumnNames[i]);
    }
    separators = whole.substr(whole.find_first_of(separators), 1);
    return true;
  }
};

// A spreadsheet may write 1E+06. The factor must be in plain digits, since that form has rounded a long one.
std::optional<mpz_class> wholeNumberIn(std::string_view field, bool isFactor) {
  if (!field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos) {
    return mpz_class(std::string(field), 10);
  }
  const std::optional<u64> count = isFactor ? std::nullopt : parseCount(field);
  return count ? std::optional(big(*count)) : std::nullopt;
}

Pm1Case parsePm1Case(const Pm1Table& table, std::string_view line) {
  const std::vector<std::string_view> fields = table.fields(line);
  const auto number = [&](std::size_t which, std::string_view name, u32 least, u64 most) {
    const std::string_view field = table.columns[which] < fields.size() ? fields[table.columns[which]] : "";
    const std::optional<mpz_class> value = wholeNumberIn(field, pm1ColumnNames[which] == "factor");
    if (!value) {
      throw Error(Status::usage, "{} is {}, not a whole number; a row is exponent,factor,b1,b2", name, excerpt(field));
    }
    if (*value < least || (most != 0 && *value > big(most))) throw Error(Status::usage, "{} is out of range", name);
    return *value;
  };
  Pm1Case row;
  row.exponent = low32(number(0, "the exponent", 3, ~u32{0}));
  row.factor = number(1, "the factor", 2, 0);
  row.bounds.b1 = low64(number(2, "B1", 2, maxB1));
  row.bounds.b2 = std::max(row.bounds.b1, low64(number(3, "B2", 0, maxB2)));
  row.longRun = line.find("long run") != std::string_view::npos;
  if (const std::optional<Refusal> refusal = checkTask(row.task())) {
    throw Error(Status::usage, "{}", refusal->explanation);
  }
  return row;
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
  Pm1Table table;
  std::size_t number = 0;
  for (const std::string_view whole : splitLines(text)) {
    ++number;
    const std::string_view line = trim(whole);
    if (line.find_first_not_of(",;") == std::string_view::npos || isPm1Comment(line)) continue;
    try {
      if (table.learnFrom(whole)) continue;
      cases.push_back(parsePm1Case(table, whole));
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
