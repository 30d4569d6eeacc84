// CLI11 knows long flags only with two dashes, so each flag is respelt that way, in lower case, before it is parsed.
#include "app/options.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "app/flags.h"
#include "base/error.h"
#include "base/files.h"
#include "base/system/system.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr u64 maxConfigBytes = 1 << 20;

bool looksLikeFlag(const std::string& word) {
  const std::size_t dashes = word.find_first_not_of('-');
  return (dashes == 1 || dashes == 2) && std::isalpha(static_cast<u8>(word[dashes])) != 0;
}

// -d and -D are the only flags that differ by case alone.
std::string longName(const std::string& name) {
  static const std::map<std::string, std::string> letters = {{"d", "device"}, {"D", "stage2-step"}, {"h", "help"},
                                                             {"H", "help"},   {"v", "verbose"},     {"V", "version"}};
  const auto letter = letters.find(name);
  return "--" + (letter != letters.end() ? letter->second : lowerCase(name));
}

// Quotes round a word, or round the value of -flag=value, let it hold spaces. Elsewhere they are plain, as in O'Brien,
// and so are backslashes, for the sake of Windows paths.
Words splitConfigLine(std::string_view line) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  Words words;
  for (line = trim(line); !line.empty() && line.front() != '#'; line = trim(line)) {
    std::string word(line.substr(0, line.find_first_of(spaces)));
    std::size_t end = word.size();
    const std::size_t equals = word.find('=');
    const std::size_t value = looksLikeFlag(word) && equals != std::string::npos ? equals + 1 : 0;
    if (word[value] == '"' || word[value] == '\'') {
      const std::size_t close = line.find(word[value], value + 1);
      if (close == std::string_view::npos) throw Error(Status::usage, "a closing quote is missing");
      word.replace(value, std::string::npos, line.substr(value + 1, close - value - 1));
      end = close + 1;
    }
    words.push_back(std::move(word));
    line.remove_prefix(end);
  }
  return words;
}

class OptionReader {
 public:
  OptionReader() {
    app_.set_help_flag();
    app_.allow_extras();
    app_.allow_windows_style_options(false);  // there, a path that starts with a slash would pass for a flag
    for (const FlagGroup& group : flagGroups()) {
      for (const Flag& flag : group.flags) declare(flag);
    }
  }

  Request& request() { return request_; }

  void readWords(Words words) {
    typed_.clear();
    for (std::string& word : words) {
      if (word == "/?") word = "-h";
      if (!looksLikeFlag(word)) continue;
      const std::string original = word;
      const std::size_t start = word.find_first_not_of('-');
      const std::size_t end = std::min(word.find('='), word.size());
      word.replace(0, end, longName(word.substr(start, end - start)));
      typed_[word] = original;
    }
    std::ranges::reverse(words);
    request_.commandOnThisLine = false;
    try {
      app_.parse(words);
    } catch (const CLI::Error& error) {
      throw Error(Status::usage, "{}", error.what());
    }
    if (app_.remaining().empty()) return;
    const std::string extra = app_.remaining().front();
    if (typed_.contains(extra))
      throw Error(Status::usage, "there is no flag {}; -h lists them", excerpt(typed_[extra]));
    throw Error(Status::usage, "{} belongs to no flag; -h shows what each one takes", excerpt(extra));
  }

  void readConfig(std::string_view text, const std::string& name) {
    if (const auto problem = encodingProblem(text)) throw Error(Status::usage, "{} {}", name, *problem);
    const fs::path dir = request_.options.dir;
    std::size_t number = 0;
    for (const std::string_view whole : splitLines(text)) {
      ++number;
      const std::string_view line = trim(whole);
      if (line.starts_with('!')) request_.note("lines with ! have no effect: they only tune PRPLL");
      if (line.starts_with('!') || line.starts_with(';') || line.starts_with("//")) continue;
      try {
        if (const Words words = splitConfigLine(line); !words.empty()) readWords(words);
      } catch (const Error& error) {
        throw Error(Status::usage, "{} line {}: {}", name, number, error.what());
      }
    }
    if (std::exchange(request_.options.dir, dir) != dir) request_.note("-dir has no effect in config.txt");
  }

  void readConfigIn(const fs::path& folder) {
    const fs::path path = (folder / "config.txt").lexically_normal();
    readConfig(readFileIfPresent(path, maxConfigBytes).value_or(""), path.string());
  }

 private:
  // Every value is optional to CLI11, which would otherwise take the next flag for a missing one.
  void declare(const Flag& flag) {
    const auto apply = [this, &flag](Words values) {
      std::erase(values, "");
      try {
        if (std::ssize(values) < flag.least) throw Error(Status::usage, "it must be followed by {}", flag.values);
        if (std::ssize(values) > flag.most) throw Error(Status::usage, "it takes no value");
        flag.apply(request_, values);
        request_.flagsGiven.insert(flag.name);
      } catch (const Error& error) {
        throw Error(Status::usage, "-{}: {}", flag.name, error.what());
      }
      return true;
    };
    app_.add_option(longName(flag.name), CLI::callback_t(apply))
        ->expected(0, std::max(flag.most, 1))
        ->take_all()
        ->trigger_on_parse();
  }

  CLI::App app_;
  Request request_;
  std::map<std::string, std::string> typed_;  // each respelt word as the user gave it
};

}  // namespace

// The command line says where the folder's file is, and those two say where the pool's is, which is read first.
Options readOptions(const std::vector<std::string>& arguments) {
  OptionReader reader;
  const auto readAll = [&](const std::vector<fs::path>& folders) {
    reader.request() = {};
    for (const fs::path& folder : folders) reader.readConfigIn(folder);
    reader.readWords(arguments);
    return reader.request().options;
  };
  Options given = readAll({});
  reader.request().flagsGiven.erase("dir");
  const bool onlyStopAfter = reader.request().flagsGiven == std::set<std::string>{"stopAfter"};
  if (given.command == Options::Command::help || given.command == Options::Command::version) return given;
  std::error_code code;
  requireSupportedPath(given.dir);
  if (!fs::is_directory(given.dir, code)) throw Error(Status::usage, "-dir: there is no folder {}", given.dir.string());
  if (const fs::path pool = readAll({given.dir}).pool; !pool.empty()) {
    requireSupportedPath(pool);
    if (!fs::is_directory(given.dir / pool, code)) {
      throw Error(Status::usage, "-pool: there is no folder {}{}", pool.string(),
                  pool.is_relative() && given.dir != "." ? " in " + given.dir.string() : "");
    }
    readAll({given.dir / pool, given.dir});
  }
  reader.request().options.mayTellRunningInstance = onlyStopAfter;
  return reader.request().settle();
}

std::string helpText() {
  std::string text =
      "Usage: nightjar [flags]\n\n"
      "Works through worktodo.txt and appends to results.txt. Flags take one dash or two, and may also stand in\n"
      "config.txt. Those that only tune gpuowl or PRPLL are accepted, and have no effect.\n";
  for (const FlagGroup& group : flagGroups()) {
    if (!group.title.empty()) text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) {
      if (!flag.help.empty()) text += fmt::format("  -{:<26} {}\n", flag.name + ' ' + flag.values, flag.help);
    }
  }
  return text;
}

}  // namespace nightjar
