// Reads the options, opens the device, runs the command, and turns whatever goes wrong into a message and a status.
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "app/commands.h"
#include "app/options.h"
#include "base/log.h"
#include "base/posix.h"
#include "ibdwt/tune/gpu_source.h"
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

std::string describeDevice(const Capabilities& device) {
  return fmt::format("{} ({}, {:.1f} GiB{}; {})", device.name, device.gpu ? "GPU" : "CPU",
                     static_cast<double>(device.memoryBytes) / (1 << 30), device.fp64 ? "" : ", no FP64",
                     device.driver);
}

void printHelp() {
  fmt::print("{}\nDevices:\n", helpText());
  const std::vector<Capabilities> devices = listDevices();
  for (std::size_t i = 0; i < devices.size(); ++i) fmt::print("  {}: {}\n", i, describeDevice(devices[i]));
  if (devices.empty()) fmt::print("  none; install the GPU's OpenCL driver, or PoCL to run on the CPU\n");
}

void enterFolder(Options& options) {
  std::error_code code;
  fs::current_path(options.dir, code);
  if (code) throw Error(Status::usage, "cannot work in {}: {}", options.dir.string(), code.message());
  options.dir = ".";
}

struct Hardware {
  std::unique_ptr<Device> device;
  std::unique_ptr<GpuEngineSource> engines;
};

Hardware openHardware(const Options& options) {
  log("nightjar {}", NIGHTJAR_VERSION);
  for (const std::string& notice : options.notices) logLine(notice);
  const fs::path cache = cacheFolder();
  Hardware hardware;
  hardware.device = openDevice({.index = options.device,
                                .maxBytes = options.maxAllocBytes,
                                .backend = options.backend,
                                .cacheDirectory = cache.empty() ? cache : cache / "kernels"});
  log("device: {}", describeDevice(hardware.device->capabilities()));
  hardware.engines =
      std::make_unique<GpuEngineSource>(*hardware.device,
                                        GpuOptions{.fft = options.fft,
                                                   .tuningFile = cache.empty() ? cache : cache / "tuning.json",
                                                   .fp64 = options.engine != Options::Engine::ntt,
                                                   .exact = options.engine != Options::Engine::fp64},
                                        processLog(), processStop());
  return hardware;
}

// The folder is locked before its log is opened, so that a second instance leaves no trace.
Status runQueue(const Options& options, Background& background) {
  WorkQueue queue(queueSettings(options));
  openLogFile(queue.logFile());
  if (!options.tmpDir.empty()) requireWritableFolder(options.tmpDir);
  const Hardware hardware = openHardware(options);
  return workThrough(queue, options, background, *hardware.engines, hardware.device.get());
}

Status runCommand(const Options& options, Background& background, Status (*command)(const Context&), Console console) {
  setLogConsole(console);
  const Hardware hardware = openHardware(options);
  Runner runner(processLog(), processStop(), background);
  try {
    return command({options, processLog(), processStop(), runner, *hardware.engines, hardware.device.get()});
  } catch (const Stopped&) {
    throw Error(Status::failed, "stopped before the end");
  }
}

Status runVerify(const Context& context) {
  verifyProofFile(context, context.options.file);
  return Status::ok;
}

Status runTune(const Options& options) {
  constexpr u32 wavefront = 136279841;
  const Hardware hardware = openHardware(options);
  for (const u32 exponent : options.exponents.empty() ? std::vector{wavefront} : options.exponents) {
    if (!stopRequested()) hardware.engines->tune(exponent);
  }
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
    case Command::tune: return runTune(options);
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
  nightjar::Background background;
  const int status = nightjar::runToStatus({argv + 1, argv + argc}, background);
  // A GCD that nobody wants any more may have minutes to go. Every line of output has been flushed.
  if (background.busy()) std::_Exit(status);
  return status;
}
