#include "app/flags.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "work/pm1_plan.h"

namespace nightjar {
namespace {

using FlagCommand = Options::Command;
constexpr u64 largestU32 = std::numeric_limits<u32>::max();
constexpr int anyNumberOfValues = 10'000;

u64 readCount(const std::string& text, u64 least, u64 most) {
  const std::optional<u64> value = parseCount(text);
  if (!value || *value < least || *value > most) {
    throw Error(Status::usage, "{} is not a whole number from {} to {}", excerpt(text), least, most);
  }
  return *value;
}

u32 readSmallCount(const std::string& text, u64 least, u64 most) {
  return static_cast<u32>(readCount(text, least, most));
}

u32 readExponent(const std::string& text) {
  const u32 exponent = readSmallCount(text, 3, largestU32);
  if (const auto refusal = checkExponent(exponent)) throw Error(Status::usage, "{}", refusal->explanation);
  return exponent;
}

u64 readMemorySize(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> amount = parseNumber<double>(std::string_view(text).substr(0, digits));
  const std::string unit = lowerCase(text.substr(digits));
  const bool giga = unit == "g" || unit == "gb" || unit == "gib";
  if (!amount || *amount > 1e9 || !(giga || unit.empty() || unit == "m" || unit == "mb" || unit == "mib")) {
    throw Error(Status::usage, "{} is not a size such as 3000 (in MiB), 3000M or 3.5G", excerpt(text));
  }
  return static_cast<u64>(std::ceil(*amount * (giga ? 1 << 30 : 1 << 20)));
}

// Such as 11h, 90m or 1d12h.
double readDuration(const std::string& text) {
  static const std::map<std::string, double> units = {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  const std::string lower = lowerCase(text);
  double seconds = 0;
  for (std::size_t at = 0; at < lower.size();) {
    const std::size_t unitAt = std::min(lower.find_first_not_of("0123456789.", at), lower.size());
    const std::size_t end = std::min(lower.find_first_of("0123456789.", unitAt), lower.size());
    const std::optional<double> amount = parseNumber<double>(lower.substr(at, unitAt - at));
    const auto unit = units.find(lower.substr(unitAt, end - unitAt));
    if (!amount || *amount > 1e9 || unit == units.end()) {
      throw Error(Status::usage, "{} is not 'job', 'now' or a time such as 11h, 90m or 1d12h", excerpt(text));
    }
    seconds += *amount * unit->second;
    at = end;
  }
  return seconds;
}

// The words, and their parts between commas.
Words listed(const Words& words) {
  Words items;
  for (const std::string& word : words) {
    for (const std::string_view item : splitFields(word)) {
      if (!item.empty()) items.emplace_back(item);
    }
  }
  if (items.empty() && !words.empty()) throw Error(Status::usage, "{} names nothing", excerpt(words[0]));
  return items;
}

// The kinds of flag.

Flag switchFlag(const char* name, const char* help, bool Options::*field, bool value = true) {
  return {name, "", 0, 0, help, [=](Request& request, const Words&) { request.options.*field = value; }};
}

template <class Text>
Flag textFlag(const char* name, const char* values, const char* help, Text Options::*field) {
  return {name, values, 1, 1, help, [=](Request& request, const Words& words) { request.options.*field = words[0]; }};
}

Flag nameFlag(const char* name, const char* help, std::string Options::*field) {
  return {name, "NAME", 1, 1, help, [=](Request& request, const Words& words) {
            if (!isUtf8(words[0])) throw Error(Status::usage, "the name is not UTF-8");
            request.options.*field = words[0];
          }};
}

template <class Number, class Field>
Flag countFlag(const char* name, const char* help, Field Options::*field, u64 least, u64 most) {
  return {name, "N", 1, 1, help, [=](Request& request, const Words& words) {
            request.options.*field = static_cast<Number>(readCount(words[0], least, most));
          }};
}

// `names` are in the order of the enumeration.
template <class Choice>
Flag choiceFlag(const char* name, const char* help, Choice Options::*field, const Words& names) {
  const std::string values = fmt::format("{}|{}|{}", names.at(0), names.at(1), names.at(2));
  return {name, values, 1, 1, help, [=](Request& request, const Words& words) {
            const auto found = std::ranges::find(names, lowerCase(words[0]));
            if (found == names.end()) throw Error(Status::usage, "{} is not one of {}", excerpt(words[0]), values);
            request.options.*field = static_cast<Choice>(found - names.begin());
          }};
}

Flag taskFlag(const char* name, const char* help, Task::Kind kind, FlagCommand command = FlagCommand::work) {
  return {name, "P", 1, 1, help, [=](Request& request, const Words& words) {
            request.setCommand(command, Task{.kind = kind, .exponent = readExponent(words[0])});
          }};
}

Flag filesCommand(const char* name, const char* values, const char* help, FlagCommand command, int least, int most) {
  return {name, values, least, most, help, [=](Request& request, const Words& words) {
            request.setCommand(command);
            request.options.files.assign(words.begin(), words.end());
          }};
}

Flag exponentsCommand(const char* name, const char* help, FlagCommand command) {
  return {name, "[P...]", 0, anyNumberOfValues, help, [=](Request& request, const Words& words) {
            request.setCommand(command);
            for (const std::string& word : words) {
              if (command == FlagCommand::tune && std::isalpha(static_cast<u8>(word[0])) != 0) {
                request.note(fmt::format("{} after -tune only steers PRPLL's tuner, and has no effect", excerpt(word)));
                continue;
              }
              for (const std::string& item : listed({word})) request.options.exponents.push_back(readExponent(item));
            }
          }};
}

Flag cardNamesFlag(const char* name, const char* values, const char* help, Words DeviceChoice::*field) {
  return {name, values, 1, 1, help, [=](Request& request, const Words& words) {
            request.options.devices = {};
            request.options.devices.*field = listed(words);
          }};
}

// These win over any other command, wherever they stand.
Flag informationCommand(const char* name, const char* help, FlagCommand command) {
  return {name, "", 0, 0, help, [=](Request& request, const Words&) { request.options.command = command; }};
}

Flag noticeFlag(const char* name, int least, int most, const char* why = "it only tunes gpuowl or PRPLL") {
  return {
      name,  most == 0 ? "" : "VALUE",
      least, most,
      "",    [=](Request& request, const Words&) { request.note(fmt::format("-{} has no effect: {}", name, why)); }};
}

Flag refusedFlag(const char* name, const char* advice) {
  return {name, "VALUE",
          0,    1,
          "",   [=](Request&, const Words&) { throw Error(Status::usage, "this is not supported; {}", advice); }};
}

void applyTf(Request& request, const Words& words) {
  request.setCommand(FlagCommand::work, Task{.kind = Task::Kind::factor,
                                             .exponent = readExponent(words[0]),
                                             .bitLow = readSmallCount(words[1], 0, maxFactorBits),
                                             .bitHigh = readSmallCount(words[2], 1, maxFactorBits)});
}

void applyKeep(Request& request, const Words& words) {
  if (lowerCase(words[0]) != "proof") throw Error(Status::usage, "only 'proof' can be kept");
  request.options.keepProofPoints = true;
}

void applyDevice(Request& request, const Words& words) {
  DeviceChoice choice{.all = lowerCase(words[0]) == "all"};
  for (const std::string& index : choice.all ? Words() : listed(words)) {
    choice.indices.push_back(readSmallCount(index, 0, largestU32));
  }
  request.options.devices = choice;
}

void applyWorkers(Request& request, const Words& words) {
  request.options.workers =
      lowerCase(words[0]) == "auto" ? std::nullopt : std::optional(readSmallCount(words[0], 1, 64));
}

void applyStopAfter(Request& request, const Words& words) {
  const std::string word = lowerCase(words[0]);
  request.options.stopAfter = word == "job" ? StopAfter{} : StopAfter{word == "now" ? 0 : readDuration(words[0])};
}

// GMP-ECM prints its own way to choose curves before a colon.
void applySigma(Request& request, const Words& words) {
  request.sigma = readCount(words[0].substr(words[0].starts_with("0:") ? 2 : 0), minSigma, maxSigma);
}

void settleEcm(const Request& request, Task& task) {
  constexpr u64 leastUsualB1 = 50'000;
  const Options& options = request.options;
  const u64 b1 = options.b1.value_or(leastUsualB1);
  task.b1 = b1;
  if (options.b2 || options.b2Ratio) task.b2 = std::max(b1, options.b2.value_or(b1 * options.b2Ratio.value_or(0)));
  task.curves = request.curves.value_or(request.sigma ? 1 : usualCurves);
  task.sigma = request.sigma;
}

std::vector<Flag> commandFlags() {
  return {
      taskFlag("prp", "PRP test of 2^P - 1", Task::Kind::prp),
      taskFlag("ll", "Lucas-Lehmer test", Task::Kind::ll),
      taskFlag("pm1", "P-1 factoring", Task::Kind::pfactor),
      taskFlag("ecm", "factoring by elliptic curves", Task::Kind::ecm),
      {"tf", "P LO HI", 3, 3, "trial factoring from 2^LO to 2^HI", applyTf},
      taskFlag("hunt", "trial factoring, P-1 and PRP, until a factor is found", Task::Kind::prp, FlagCommand::hunt),
      filesCommand("verify", "FILE...", "check proof files", FlagCommand::verify, 1, anyNumberOfValues),
      exponentsCommand("bench", "measure speed", FlagCommand::bench),
      exponentsCommand("tune", "search longer for the fastest plans", FlagCommand::tune),
      exponentsCommand("selftest", "check the device and its driver", FlagCommand::selfTest),
      filesCommand("test-pm1", "[FILE]", "find a list of known factors again", FlagCommand::testPm1, 0, 1),
      informationCommand("status", "show how the folder's work is going", FlagCommand::status),
      informationCommand("version", "print the version", FlagCommand::version),
      informationCommand("help", "print this and the devices; also -h", FlagCommand::help),
  };
}

std::vector<Flag> fileFlags() {
  return {
      textFlag("dir", "DIR", "the folder to work in", &Options::dir),
      textFlag("pool", "DIR", "share DIR/worktodo.txt with other instances", &Options::pool),
      textFlag("results", "FILE", "where results go", &Options::results),
      textFlag("tmpDir", "DIR", "where proof points go", &Options::tmpDir),
      nameFlag("user", "PrimeNet user name, for results", &Options::user),
      nameFlag("cpu", "computer name, for results", &Options::computer),
      switchFlag("wait", "idle when the queue is empty", &Options::wait),
      {"stopAfter", "TIME|job", 1, 1,
       "exit within 11h or the like, or take no new line; alone, tells a running instance", applyStopAfter},
      switchFlag("smallest", "take the smallest exponent first", &Options::smallestFirst),
      countFlag<u32>("save", "checkpoints to keep", &Options::checkpointsKept, 1, 10'000),
      switchFlag("noclean", "keep a finished job's files", &Options::keepFiles),
      countFlag<u32>("log", "log every N iterations", &Options::logEvery, 1, largestU32),
      {"verbose", "", 0, 1, "log more; also -v",
       [](Request& request, const Words& words) {
         request.options.verbose = words.empty() || readCount(words[0], 0, 99) != 0;
       }},
      switchFlag("json", "-bench and -status print JSON", &Options::json),
  };
}

std::vector<Flag> deviceFlags() {
  return {
      {"device", "N[,N...]|all", 1, 1, "from the list below; also -d", applyDevice},
      cardNamesFlag("pci", "ADDRESS[,...]", "the same by PCI address", &DeviceChoice::pciAddresses),
      cardNamesFlag("uid", "ID[,...]", "the same by unique id", &DeviceChoice::uniqueIds),
      {"workers", "N|auto", 1, 1, "jobs at once on each device", applyWorkers},
      {"maxAlloc", "SIZE", 1, 1, "limit on device memory, in MiB or with M or G",
       [](Request& request, const Words& words) { request.options.maxAllocBytes = readMemorySize(words[0]); }},
      choiceFlag("backend", "how kernels are launched", &Options::backend, {"auto", "opencl", "cuda"}),
      choiceFlag("engine", "the transform's number type", &Options::engine, {"auto", "fp64", "ntt"}),
      textFlag("fft", "SIZE", "transform length, such as 7680K or 7.5M", &Options::fft),
  };
}

std::vector<Flag> testFlags() {
  return {
      countFlag<u64>("iters", "save and stop after N iterations", &Options::iterations, 1, u64{1} << 62),
      countFlag<u32>("block", "block size of the Gerbicz check", &Options::block, 10, 1'000'000),
      countFlag<u32>("jacobi", "check LL every N iterations", &Options::jacobiEvery, 0, largestU32),
      countFlag<u32>("proof", "proof power; 0 for no proof", &Options::proofPower, 0, 13),
      {"keep", "proof", 1, 1, "keep the proof points of a finished test", applyKeep},
  };
}

std::vector<Flag> factoringFlags() {
  return {
      countFlag<u64>("B1", "stage 1 bound of P-1, or of -ecm", &Options::b1, 2, maxB1),
      countFlag<u64>("B2", "stage 2 bound; up to B1 means no stage 2", &Options::b2, 0, maxB2),
      countFlag<u32>("rB2", "B2 as a multiple of B1", &Options::b2Ratio, 1, 1'000'000),
      countFlag<u32>("D", "stage 2 step, such as 30030", &Options::stage2D, 2, largestU32),
      choiceFlag("stage2", "stage 2 method", &Options::stage2, {"auto", "paired", "poly"}),
      {"curves", "N", 1, 1, "how many curves -ecm runs",
       [](Request& request, const Words& words) { request.curves = readSmallCount(words[0], 1, maxCurves); }},
      {"sigma", "N", 1, 1, "the first curve of -ecm, as GMP-ECM's -sigma 0:N", applySigma},
      textFlag("ecmSave", "DIR", "also write ECM's stage 1 there, for GMP-ECM's -resume", &Options::ecmSave),
      {"tfDone", "BITS", 1, 1, "P has no factor below 2^BITS",
       [](Request& request, const Words& words) { request.tfDone = readSmallCount(words[0], 0, maxFactorBits); }},
      choiceFlag("tfStop", "where trial factoring ends after a factor", &Options::tfStop, {"level", "factor", "never"}),
  };
}

std::vector<Flag> peerFlags() {
  std::vector<Flag> flags = {
      switchFlag("cleanup", "", &Options::keepFiles, false),
      noticeFlag("autoverify", 1, 1, "every proof is verified"),
      noticeFlag("mprimeDir", 1, 1, "stage 2 of P-1 runs on the device"),
      noticeFlag("ctune", 0, 1),
      refusedFlag("from", "to go back, move the later checkpoints out of the exponent's folder"),
  };
  for (const char* name : {"yield", "time", "safeMath", "unsafeMath", "nospin", "ztune", "carryTune", "roe", "cache"}) {
    flags.push_back(noticeFlag(name, 0, 0));
  }
  for (const char* name : {"use", "carry", "dump", "maxBufs", "binary", "od", "info", "flush"}) {
    flags.push_back(noticeFlag(name, 1, 1));
  }
  return flags;
}

}  // namespace

void Request::note(const std::string& notice) {
  if (std::ranges::count(options.notices, notice) == 0) options.notices.push_back(notice);
}

void Request::setCommand(Options::Command command, std::optional<Task> task) {
  const FlagCommand before = options.command;
  if (std::exchange(commandOnThisLine, true)) {
    // gpuowl's users add -tune to a job. Here a job that is long enough tunes itself.
    const bool tuneAfterJob = command == FlagCommand::tune && options.task;
    if (!tuneAfterJob && !(before == FlagCommand::tune && task))
      throw Error(Status::usage, "only one job or command can be given");
    note("-tune has no effect beside a job, which tunes itself if it is long enough");
    if (tuneAfterJob) return;
  }
  if (before == FlagCommand::help || before == FlagCommand::version || before == FlagCommand::status) return;
  options.command = command;
  options.task = std::move(task);
  options.exponents.clear();
  options.files.clear();
}

Options Request::settle() const {
  Options settled = options;
  for (fs::path& file : settled.files) file = (settled.dir / file).lexically_normal();
  if (const auto problem = stage2Wishes(settled).problem())
    throw Error(Status::usage, "-D {} {}", settled.stage2D, *problem);
  const bool ecm = settled.task && settled.task->kind == Task::Kind::ecm;
  if (!ecm && (curves || sigma)) settled.notices.emplace_back("-curves and -sigma have no effect without -ecm");
  if (!settled.task) return settled;
  Task& task = *settled.task;
  if (ecm) settleEcm(*this, task);
  if (task.isPm1()) {
    task.b1 = settled.b1;
    task.b2 = settled.b2;
  }
  if (tfDone) task.tfBits = *tfDone;
  if (const auto refusal = checkTask(task)) throw Error(Status::usage, "{}", refusal->explanation);
  return settled;
}

const std::vector<FlagGroup>& flagGroups() {
  static const std::vector<FlagGroup> groups = {{"Instead of the work file", commandFlags()},
                                                {"Files and log", fileFlags()},
                                                {"Device", deviceFlags()},
                                                {"Primality tests", testFlags()},
                                                {"Factoring", factoringFlags()},
                                                {"", peerFlags()}};
  return groups;
}

}  // namespace nightjar
