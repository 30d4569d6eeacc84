// The reader is lenient about spelling and strict about meaning: whatever it cannot run exactly as asked is refused.
#include "gimps/work_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>

#include "base/text.h"

namespace nightjar {
namespace {

using Kind = Task::Kind;

struct Keyword {
  std::string_view name;
  Kind kind;
  bool doubleCheck;
  std::string_view form;
};

constexpr std::string_view prpForm = "[AID,]1,2,p,-1[,tf_bits,tests_saved[,base,residue_type]][,\"factors\"]";
constexpr std::string_view llForm = "[AID,]p[,tf_bits,pm1_done]";
constexpr std::string_view ecmForm = "[AID,]1,2,p,-1,B1[,B2[,curves[,sigma]]][,\"factors\"]";
constexpr std::array<Keyword, 10> keywords = {{
    {"PRP", Kind::prp, false, prpForm},
    {"PRPDC", Kind::prp, true, prpForm},
    {"Test", Kind::ll, false, llForm},
    {"DoubleCheck", Kind::ll, true, llForm},
    {"Cert", Kind::cert, false, "[AID,]1,2,p,-1,squarings"},
    {"Pfactor", Kind::pfactor, false, "[AID,]1,2,p,-1,tf_bits,tests_saved[,\"factors\"]"},
    {"Pminus1", Kind::pminus1, false, "[AID,]1,2,p,-1,B1,B2[,tf_bits[,B2_start]][,\"factors\"]"},
    {"Factor", Kind::factor, false, "[AID,]p,from_bits,to_bits[,\"factors\"]"},
    {"ECM2", Kind::ecm, false, ecmForm},
    {"ECM", Kind::ecm, false, ecmForm},
}};
constexpr std::array<std::string_view, 4> foreignKeywords = {"ecmstage2", "ecmstage2n", "pplus1", "advancedtest"};

// Ends the reading of a line.
struct Refused : std::exception {
  Refused(std::string cause, std::string explanation) : refusal{std::move(cause), std::move(explanation)} {}
  Refusal refusal;
};

bool madeOf(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool isDigits(std::string_view text) { return madeOf(text, "0123456789"); }

// A number too large to hold becomes the largest one, which every limit then refuses.
u64 wholeNumber(std::string_view field, std::string_view name) {
  if (!isDigits(field)) throw Refused("syntax", fmt::format("{} must be a whole number, not {}", name, excerpt(field)));
  return parseNumber<u64>(field).value_or(std::numeric_limits<u64>::max());
}

u64 readBound(std::string_view field, std::string_view name) {
  const std::optional<u64> bound = parseCount(field);
  return bound ? *bound : wholeNumber(field, name);
}

u32 numberUpTo(u32 most, std::string_view field, std::string_view name, const char* cause = "syntax") {
  const u64 value = wholeNumber(field, name);
  if (value > most) throw Refused(cause, fmt::format("{} must be at most {}", name, most));
  return static_cast<u32>(value);
}

// The limit also catches an exponent typed with thousands separators.
double smallReal(std::string_view field, std::string_view name) {
  const std::optional<double> value = parseNumber<double>(field);
  if (!value || !(*value >= 0 && *value <= 100)) {
    throw Refused("syntax", fmt::format("{} must be a number from 0 to 100, not {}", name, excerpt(field)));
  }
  return *value;
}

// Reads what follows the keyword.
class FieldReader {
 public:
  FieldReader(const Keyword& keyword, std::string_view text, Task& task) : keyword_(keyword), task_(task) {
    fields_ = splitFields(cutKnownFactors(text));
    cutAid();
  }

  void read() {
    switch (task_.kind) {
      case Kind::prp: return readPrp();
      case Kind::ll: return readLl();
      case Kind::cert: return readCert();
      case Kind::pfactor: return readPfactor();
      case Kind::pminus1: return readPminus1();
      case Kind::factor: return readFactor();
      case Kind::ecm: return readEcm();
    }
  }

 private:
  void expect(bool holds) const {
    if (!holds) throw Refused("syntax", fmt::format("the form is {}={}", keyword_.name, keyword_.form));
  }
  void expectCount(std::initializer_list<std::size_t> counts) const {
    expect(std::ranges::count(counts, fields_.size()) != 0);
  }
  bool more() const { return next_ < fields_.size(); }
  std::string_view next() { return fields_.at(next_++); }

  // Either "f1,f2" or "f1","f2".
  std::string_view cutKnownFactors(std::string_view text) {
    const std::size_t open = text.find('"');
    if (open == std::string_view::npos) return text;
    const std::string_view before = trim(text.substr(0, open));
    expect(task_.kind != Kind::ll && task_.kind != Kind::cert && before.ends_with(','));
    const std::vector<std::string_view> pieces = splitFields(text.substr(open + 1), "\"");
    expect(pieces.size() % 2 == 0);
    for (std::size_t i = 0; i < pieces.size(); i += 2) {
      expect(pieces[i + 1] == (i + 2 == pieces.size() ? "" : ","));
      for (const std::string_view factor : splitFields(pieces[i])) {
        expect(isDigits(factor));
        task_.knownFactors.emplace_back(std::string(factor), 10);
      }
    }
    return before.substr(0, before.size() - 1);
  }

  // Also drops the FFT length that Prime95 may put after the AID.
  void cutAid() {
    const auto atFft = [&] { return fields_.size() > 1 && upperCase(fields_.front()).starts_with("FFT"); };
    if (fields_.size() > 1 && !atFft()) {
      const std::string first = upperCase(fields_.front());
      if (first.size() == 32 && madeOf(first, "0123456789ABCDEF")) task_.aid = first;
      const bool anyWord = task_.kind == Kind::factor && fields_.size() == 4;  // mfaktc takes any word for an id
      if (!task_.aid.empty() || first == "N/A" || first == "0" || anyWord) {
        fields_.erase(fields_.begin());
      } else if (first.size() > 20 || !madeOf(first, "0123456789.")) {
        throw Refused("bad-aid", fmt::format("an assignment id is 32 hex digits or N/A, not {}", excerpt(fields_[0])));
      }
    }
    if (atFft()) fields_.erase(fields_.begin());
  }

  void readExponent() {
    const u64 exponent = wholeNumber(next(), "the exponent");
    task_.exponent = exponent > std::numeric_limits<u32>::max() ? 0 : static_cast<u32>(exponent);  // 0 is refused
  }

  // k,b,n,c stands for k * b^n + c.
  void readNumber() {
    const std::string_view k = next();
    const std::string_view b = next();
    readExponent();
    const std::string_view c = next();
    expect(madeOf(k, "0123456789.") && isDigits(b) && madeOf(c, "+-0123456789"));
    if (parseNumber<double>(k) != 1.0 || parseNumber<u64>(b) != u64{2} || c != "-1") {
      throw Refused("not-mersenne", "only Mersenne numbers, written 1,2,p,-1, can be tested");
    }
  }

  void readTfBits() {
    if (more()) task_.tfBits = smallReal(next(), "tf_bits");
  }

  void readPrp() {
    expectCount({1, 4, 5, 6, 8});
    if (fields_.size() == 1) return readExponent();
    readNumber();
    readTfBits();
    if (more()) task_.testsSaved = smallReal(next(), "tests_saved");
    if (!more()) return;
    const u64 base = wholeNumber(next(), "the base");
    const u64 type = wholeNumber(next(), "the residue type");
    if (base != 0 && base != 3) throw Refused("base", "only base 3 can be tested");
    if (type != 0 && type != 5 && (type != 1 || !task_.knownFactors.empty())) {
      throw Refused("residue-type", "the residue type must be 1, or 5 with known factors");
    }
  }

  void readLl() {
    expectCount({1, 2, 3, 4, 5, 6});
    fields_.size() <= 3 ? readExponent() : readNumber();  // PrMers writes 1,2,p,-1
    readTfBits();
    if (more()) task_.pm1Done = numberUpTo(1, next(), "pm1_done") != 0;
  }

  void readCert() {
    expectCount({5});
    readNumber();
    task_.squarings = numberUpTo(std::numeric_limits<u32>::max(), next(), "squarings", "bounds");
  }

  void readPfactor() {
    expectCount({1, 3, 6});
    if (fields_.size() == 6) {
      readNumber();
      readTfBits();
      task_.testsSaved = smallReal(next(), "tests_saved");
    } else {
      readExponent();
      readTfBits();
      if (more()) task_.testsSaved = smallReal(next(), "the double-check flag") != 0 ? 1 : 1.3;
    }
  }

  void readPminus1() {
    expectCount({6, 7, 8});
    readNumber();
    const u64 b1 = readBound(next(), "B1");
    const u64 b2 = readBound(next(), "B2");
    task_.b1 = b1;
    task_.b2 = b2 == 0 ? 100 * std::min(b1, maxB1) : b2;
    readTfBits();
    if (more()) task_.b2Start = readBound(next(), "B2_start");
  }

  void readFactor() {
    expectCount({3});
    readExponent();
    task_.bitLow = numberUpTo(maxFactorBits, next(), "a bit level", "bounds");
    task_.bitHigh = numberUpTo(maxFactorBits, next(), "a bit level", "bounds");
  }

  // A B2 or a sigma of 0 leaves the choice to the program.
  void readEcm() {
    expectCount({5, 6, 7, 8});
    readNumber();
    const u64 b1 = readBound(next(), "B1");
    task_.b1 = b1;
    if (const u64 b2 = more() ? readBound(next(), "B2") : 0; b2 != 0) task_.b2 = std::max(b1, b2);
    task_.curves = more() ? numberUpTo(maxCurves, next(), "the number of curves", "bounds") : usualCurves;
    if (const u64 sigma = more() ? wholeNumber(next(), "sigma") : 0; sigma != 0) task_.sigma = sigma;
  }

  const Keyword& keyword_;
  Task& task_;
  std::vector<std::string_view> fields_;
  std::size_t next_ = 0;
};

// gpuowl's "B1=n,B2=n;", in which a B2 of 0 leaves the choice to the program.
std::string_view cutBoundsPrefix(std::string_view text, Task& task) {
  const std::string start = upperCase(text.substr(0, 2));
  if (start != "B1" && start != "B2") return text;
  const std::size_t end = text.find(';');
  for (const std::string_view bound : splitFields(text.substr(0, end))) {
    const std::size_t equals = bound.find('=');
    const std::string name = upperCase(trim(bound.substr(0, equals)));
    std::optional<u64>& value = name == "B1" ? task.b1 : task.b2;
    if (end == std::string_view::npos || equals == std::string_view::npos || (name != "B1" && name != "B2") || value) {
      throw Refused("syntax", "bounds go before a line as B1=n,B2=n;");
    }
    value = readBound(trim(bound.substr(equals + 1)), name);
  }
  if (task.b2 == u64{0}) task.b2.reset();
  return trim(text.substr(end + 1));
}

const Keyword& findKeyword(std::string_view word) {
  const std::string name = lowerCase(word);
  for (const Keyword& keyword : keywords) {
    if (keyword.name.size() == name.size() && lowerCase(keyword.name) == name) return keyword;
  }
  if (std::ranges::count(foreignKeywords, name) != 0) throw Refused("foreign", "this is work for another program");
  throw Refused("unknown-keyword", fmt::format("{} is no kind of work", excerpt(word)));
}

Task readTask(std::string_view text) {
  if (text.size() > maxWorkLineBytes) throw Refused("syntax", fmt::format("it is over {} bytes", maxWorkLineBytes));
  if (!isUtf8(text)) throw Refused("encoding", "it is not UTF-8");
  Task task;
  text = cutBoundsPrefix(text, task);
  const bool bare = isDigits(text);
  const std::size_t equals = text.find('=');
  if (!bare && equals == std::string_view::npos) throw Refused("syntax", "work looks like PRP=1,2,p,-1");
  const Keyword& keyword = bare ? keywords.front() : findKeyword(trim(text.substr(0, equals)));
  task.kind = keyword.kind;
  task.doubleCheck = keyword.doubleCheck;
  if ((task.b1 || task.b2) && task.kind != Kind::prp && task.kind != Kind::ll && task.kind != Kind::pfactor) {
    throw Refused("syntax", fmt::format("a {} line takes no bounds before it", keyword.name));
  }
  FieldReader(keyword, bare ? text : text.substr(equals + 1), task).read();
  return task;
}

std::string formatFields(const Task& task) {
  std::string number = fmt::format("1,2,{},-1", task.exponent);
  const double tfBits = task.tfBits.value_or(task.isPm1() ? 0 : 99);
  switch (task.kind) {
    case Kind::prp:
      if (!task.tfBits && !task.testsSaved) return number;
      return fmt::format("{},{},{}", number, tfBits, task.testsSaved.value_or(0));
    case Kind::ll: return fmt::format("{},{},{:d}", task.exponent, tfBits, task.pm1Done.value_or(true));
    case Kind::cert: return fmt::format("{},{}", number, task.squarings);
    case Kind::pfactor: return fmt::format("{},{},{}", number, tfBits, task.testsSaved.value_or(1));
    case Kind::pminus1:
      return fmt::format("{},{},{},{}", number, task.b1.value_or(0), task.b2.value_or(0), tfBits) +
             (task.b2Start ? fmt::format(",{}", *task.b2Start) : "");
    case Kind::ecm:
      return fmt::format("{},{},{},{}", number, task.b1.value_or(0), task.b2.value_or(0), task.curves) +
             (task.sigma ? fmt::format(",{}", *task.sigma) : "");
    case Kind::factor: break;
  }
  return fmt::format("{},{},{}", task.exponent, task.bitLow, task.bitHigh);
}

}  // namespace

std::string_view workLineBody(std::string_view line) {
  line = trim(line);
  if (line.starts_with(';') || line.starts_with('[')) return line.substr(0, 0);
  return trim(line.substr(0, std::min({line.find('#'), line.find("//"), line.find("\\\\")})));
}

WorkLine parseWorkLine(std::string_view line) {
  const std::string_view body = workLineBody(line);
  if (body.empty()) return {};
  try {
    Task task = readTask(body);
    if (auto refusal = checkTask(task)) return {.refusal = std::move(refusal)};
    return {.task = std::move(task)};
  } catch (const Refused& refused) {
    return {.refusal = refused.refusal};
  }
}

// N/A, unlike a missing AID, keeps AutoPrimeNet from registering the line with the server.
std::string formatWorkLine(const Task& task) {
  std::string line;
  if (task.kind != Kind::pminus1 && task.kind != Kind::ecm) {
    if (task.b1) line = fmt::format("B1={}{}", *task.b1, task.b2 ? ',' : ';');
    if (task.b2) line += fmt::format("B2={};", std::max<u64>(*task.b2, 1));
  }
  for (const Keyword& keyword : keywords) {
    if (keyword.kind != task.kind || keyword.doubleCheck != task.doubleCheck) continue;
    line += keyword.name;
    break;
  }
  line += fmt::format("={},{}", task.aid.empty() ? "N/A" : task.aid, formatFields(task));
  std::vector<std::string> factors;
  factors.reserve(task.knownFactors.size());
  for (const mpz_class& factor : task.knownFactors) factors.push_back(factor.get_str());
  return factors.empty() ? line : fmt::format("{},\"{}\"", line, fmt::join(factors, ","));
}

}  // namespace nightjar
