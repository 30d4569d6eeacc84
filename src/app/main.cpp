// Reads the options, opens the device, runs the command, and turns whatever goes wrong into a message and a status.
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "app/commands.h"
#include "app/gmp_memory.h"
#include "app/options.h"
#include "base/log.h"
#include "base/posix.h"
#include "ibdwt/tune/card.h"
#include "work/proof_work.h"
#include "work/work_loop.h"

namespace nightjar {
namespace {

using Command = Options::Command;

// Empty, for no cache, if the user has no home.
fs::path cacheFolder() {
  const auto absolute = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && fs::path(value).is_absolute() ? fs::path(value) : fs::path();
  };
  if (const fs::path cache = absolute("XDG_CACHE_HOME"); !cache.empty()) return cache / "nightjar";
  const fs::path home = absolute("HOME");
  return home.empty() ? home : home / ".cache" / "nightjar";
}

void printHelp() {
  fmt::print("{}\nDevices:\n", helpText());
  const std::vector<Capabilities> devices = listDevices();
  for (std::size_t i = 0; i < devices.size(); ++i) fmt::print("  {}: {}\n", i, summaryOf(devices[i]));
  if (devices.empty()) fmt::print("  none; install the GPU's OpenCL driver, or PoCL to run on the CPU\n");
  for (const std::string& obstacle : listObstacles()) fmt::print("  {}\n", obstacle);
}

void enterFolder(Options& options) {
  std::error_code code;
  fs::current_path(options.dir, code);
  if (code) throw Error(Status::usage, "cannot work in {}: {}", options.dir.string(), code.message());
  options.dir = ".";
}

Card openCard(const Options& options) {
  log("nightjar {}", NIGHTJAR_VERSION);
  for (const std::string& notice : options.notices) logLine(notice);
  const fs::path cache = cacheFolder();
  return {findDevice({.index = options.device,
                      .maxBytes = options.maxAllocBytes,
                      .backend = options.backend,
                      .cacheDirectory = cache.empty() ? cache : cache / "kernels"}),
          {.wishes = {.fft = options.fft,
                      .fp64 = options.engine != Options::Engine::ntt,
                      .others = options.engine != Options::Engine::fp64},
           .tuningFile = cache.empty() ? cache : cache / "tuning.json",
           .named = options.deviceNamed,
           .afresh = options.command == Command::tune || options.command == Command::selfTest,
           .verbose = options.verbose},
          processLog(),
          processStop()};
}

// The folder is locked before its log is opened, so that a second instance leaves no trace.
Status runQueue(const Options& options, Background& background) {
  WorkQueue queue(queueSettings(options), processLog());
  openLogFile(queue.logFile());
  Card card = openCard(options);
  return workThrough(queue, options, background, card, &card.device());
}

template <class Run>
Status runCommand(const Options& options, Background& background, Run command, Console console) {
  setLogConsole(console);
  Card card = openCard(options);
  Runner runner(processLog(), processStop(), background);
  try {
    const Context context{options, processLog(), processStop(), runner, card, &card.device()};
    if constexpr (std::is_invocable_v<Run, const Context&>) {
      return command(context);
    } else {
      return command(context, card);
    }
  } catch (const Stopped&) {
    throw Error(Status::failed, "stopped before the end");
  }
}

Status runVerify(const Context& context) {
  verifyProofFile(context, context.options.file);
  return Status::ok;
}

Status runProgram(const std::vector<std::string>& arguments, Background& background) {
  reserveStandardStreams();
  Options options = readOptions(arguments);
  enterFolder(options);
  catchStopSignals();
  switch (options.command) {
    case Command::help: printHelp(); return Status::ok;
    case Command::version: fmt::print("nightjar {}\n", NIGHTJAR_VERSION); return Status::ok;
    case Command::work:
    case Command::hunt: return runQueue(options, background);
    case Command::bench: return runCommand(options, background, runBench, Console::error);
    case Command::selfTest: return runCommand(options, background, runSelfTest, Console::error);
    case Command::tune: return runCommand(options, background, runTune, Console::out);
    case Command::verify: return runCommand(options, background, runVerify, Console::out);
    case Command::testPm1:
      return runCommand(options, background, runTestPm1, options.verbose ? Console::error : Console::none);
  }
  throw std::logic_error("unknown command");
}

int reportFailure(Status status, std::string_view message) {
  setLogConsole(Console::error);
  log("error: {}", message);
  // A driver's exit handlers may wait for its hung device. Every line of output has been flushed.
  if (status == Status::hardware) std::_Exit(static_cast<int>(status));
  return static_cast<int>(status);
}

int runToStatus(const std::vector<std::string>& arguments, Background& background) {
  try {
    return static_cast<int>(runProgram(arguments, background));
  } catch (const Error& error) {
    return reportFailure(error.status(), error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return reportFailure(Status::disk, error.what());
  } catch (const std::bad_alloc&) {
    return reportFailure(Status::memory, "the computer is out of memory");
  } catch (const std::exception& error) {
    return reportFailure(Status::failed, error.what());
  }
}

}  // namespace
}  // namespace nightjar

int main(int argc, char** argv) {
  nightjar::onGmpOutOfMemory(
      [] { std::_Exit(nightjar::reportFailure(nightjar::Status::memory, "the computer is out of memory")); });
  nightjar::Background background;
  const int status = nightjar::runToStatus({argv + 1, argv + argc}, background);
  // A GCD that nobody wants any more may have minutes to go. Every line of output has been flushed.
  if (background.busy()) std::_Exit(status);
  return status;
}
