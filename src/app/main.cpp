// Reads the options, runs the command, and turns whatever goes wrong into a message and a status. It owns all the
// state of the process: the console, the request to stop and the background threads.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "app/cards.h"
#include "app/commands.h"
#include "app/console_log.h"
#include "app/gmp_memory.h"
#include "app/options.h"
#include "base/system/system.h"
#include "machine/work_loop.h"
#include "status/status_views.h"
#include "work/proof_work.h"

namespace nightjar {
namespace {

using Command = Options::Command;
using Stream = ConsoleLog::Stream;

struct Process {
  ConsoleLog log;
  Stop stop;
  Background background;
};

// Never destroyed, because a signal may come at any time, and a GCD that nobody wants may have minutes to go.
Process& process() {
  static auto* const instance = new Process;
  return *instance;
}

void announce(const Options& options, Log& log) {
  log("nightjar {}", NIGHTJAR_VERSION);
  for (const std::string& notice : options.notices) log.write(notice);
}

// The folder is locked before its log is opened, so that a second instance leaves no trace.
Status runQueue(const Options& options) {
  auto& [log, stop, background] = process();
  const QueueSettings settings = queueSettings(options);
  if (options.mayTellRunningInstance &&
      tellRunningInstance(WorkFolder(settings.files, log), options.stopAfter.value_or(StopAfter{}))) {
    log("the instance that runs in this folder has been told");
    return Status::ok;
  }
  WorkQueue queue(settings, log);
  requireAppendable(queue.logFile());
  log.setMainFile(queue.logFile());
  announce(options, log);
  return workThrough(queue, {options, chosenCards(options), log, stop, background});
}

Status printStatus(const Options& options) {
  const StatusReport report = reportOn(queueSettings(options).files);
  fmt::print("{}", options.json ? statusJson(report) : statusText(report));
  return Status::ok;
}

// Every file is checked. The status is that of the last one that is not a good proof.
Status runVerify(const Context& context) {
  Status status = Status::ok;
  for (const fs::path& file : context.options.files) {
    try {
      verifyProofFile(context, file);
    } catch (const Error& error) {
      if (context.options.files.size() == 1) throw;
      context.log("{}: {}", file, error.what());
      status = error.status();
    }
  }
  return status;
}

Status runOn(const CardSlot& slot, const Options& options) {
  auto& [log, stop, background] = process();
  const std::shared_ptr<Card> card = openCard(options, slot.index, log, stop, [](const auto& timing) { timing(); });
  Runner runner(log, stop, background);
  const Context context{options, log, stop, runner, *card, &card->device()};
  switch (options.command) {
    case Command::bench: return runBench(context, slot);
    case Command::tune: return runTune(context, *card);
    case Command::verify: return runVerify(context);
    case Command::testPm1: return runTestPm1(context);
    case Command::selfTest:
      if (!options.verbose) log.setStream(Stream::none);
      return runSelfTest(context, *card);
    default: throw std::logic_error("unknown command");
  }
}

// On each of the chosen cards in turn.
Status runCommand(const Options& options, Stream stream) {
  process().log.setStream(stream);
  announce(options, process().log);
  std::vector<CardSlot> cards = chosenCards(options);
  if (options.command == Command::verify) cards.resize(1);
  Status status = Status::ok;
  try {
    for (const CardSlot& slot : cards) {
      process().log.setStream(stream);
      if (const Status own = runOn(slot, options); own != Status::ok) status = own;
    }
  } catch (const Stopped&) {
    throw Error(Status::failed, "stopped before the end");
  }
  return status;
}

Status runProgram(const Options& options) {
  if (options.command == Command::status) return printStatus(options);
  catchStopSignals(process().stop);
  switch (options.command) {
    case Command::help: fmt::print("{}\nDevices:\n{}", helpText(), deviceList()); return Status::ok;
    case Command::version: fmt::print("nightjar {}\n", NIGHTJAR_VERSION); return Status::ok;
    case Command::work:
    case Command::hunt: return runQueue(options);
    case Command::bench:
    case Command::selfTest: return runCommand(options, Stream::error);
    case Command::testPm1: return runCommand(options, options.verbose ? Stream::error : Stream::none);
    default: return runCommand(options, Stream::out);
  }
}

Status reportFailure(Status status, std::string_view message) {
  process().log.setStream(Stream::error);
  process().log("error: {}", message);
  return status;
}

Status runToStatus(int argc, char** argv) {
  try {
    return runProgram(readOptions(startProgram(argc, argv)));
  } catch (const Error& error) {
    return reportFailure(error.status(), error.what());
  } catch (const fs::filesystem_error& error) {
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
  using namespace nightjar;
  onGmpOutOfMemory(
      [] { std::_Exit(static_cast<int>(reportFailure(Status::memory, "the computer is out of memory"))); });
  const Status status = runToStatus(argc, argv);
  static_cast<void>(std::fflush(stdout));
  endProgram(status != Status::ok);
  // A driver's exit handlers may wait for its hung device, and others would free what a background thread still uses.
  if (status == Status::hardware || process().background.busy()) std::_Exit(static_cast<int>(status));
  return static_cast<int>(status);
}
