// A cache file is named by a hash of all that decides the binary, and holds a hash of name and binary, then the binary.
// So a file torn by two processes that store it at once is just another damaged file.
#include "device/compiler.h"

#include <algorithm>
#include <sstream>

#include "base/embedded.h"
#include "base/files.h"
#include "base/hash.h"
#include "device/compute_unit.h"

namespace nightjar {
namespace {

constexpr std::size_t digestBytes = 32;
constexpr u64 maxCacheFileBytes = 256 << 20;
constexpr std::size_t maxCacheFiles = 400;  // every plan has programs of its own
constexpr std::string_view cacheExtension = ".kernels";

fs::path cacheName(std::initializer_list<std::string_view> key) {
  Hash hash = Hash::sha3();
  for (const std::string_view part : key) hash.add(fmt::format("{}:", part.size())).add(part);
  return toHex(hash.digest().substr(0, 16)).append(cacheExtension);
}

std::string seal(const fs::path& file, std::string_view binary) {
  return Hash::sha3().add(file.filename().string()).add(binary).digest();
}

std::unique_ptr<Program> loadCached(Driver& driver, const fs::path& file, const std::string& options) {
  try {
    const std::string bytes = readFileIfPresent(file, maxCacheFileBytes).value_or("");
    if (bytes.size() <= digestBytes) return nullptr;
    const std::string binary = bytes.substr(digestBytes);
    if (!bytes.starts_with(seal(file, binary))) return nullptr;
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return driver.load(binary, options);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

void dropLeastRecentlyUsed(const fs::path& directory) {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::path& file : listFolder(directory)) {
    if (file.extension() == cacheExtension) files.emplace_back(fs::last_write_time(file), file);
  }
  std::ranges::sort(files, std::greater());
  for (std::size_t i = maxCacheFiles; i < files.size(); ++i) removePath(files[i].second);
}

// Returns whether `write` could put its file in the cache directory.
bool tryToStore(const fs::path& directory, const std::function<void()>& write) {
  if (directory.empty()) return false;
  try {
    createFolder(directory);
    write();
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::string firstError(const std::string& log) {
  std::istringstream lines(log);
  std::string line;
  while (std::getline(lines, line) && line.find("error") == std::string::npos) continue;
  return line;
}

}  // namespace

std::string assemble(const Source& source, const std::string& portFile, const Capabilities& device) {
  const u32 registers = source.maxRegisters != 0 ? source.maxRegisters : 255;
  std::string text =
      fmt::format("#define NVIDIA_ARCH {}\n#define INTEL_GPU {:d}\n#define MAX_REGISTERS {}\n#define LEAST_WAVES {}\n",
                  device.nvidiaArchitecture, device.gpu && device.vendor == Vendor::intel, registers,
                  unitOf(device).wavesWith(registers));
  const auto append = [&](std::string_view name, std::string_view part) {
    text += fmt::format("#line 1 \"{}\"\n{}\n", name, part);
  };
  append(portFile, embeddedFile(portFile));
  append("prelude", source.prelude);
  for (const std::string& file : source.files) append(file, embeddedFile(file));
  return text;
}

// AMD's compiler takes its cap from the text.
std::string openclOptions(const Capabilities& device, u32 maxRegisters) {
  std::string options = "-cl-std=CL1.2 -w";
  if (device.nvidiaArchitecture != 0 && maxRegisters != 0)
    options += fmt::format(" -cl-nv-maxrregcount={}", maxRegisters);
  if (device.gpu && device.vendor == Vendor::intel && std::min(maxRegisters, unitOf(device).threadRegisters) > 128)
    options += " -cl-intel-256-GRF-per-thread";
  return options;
}

std::unique_ptr<Program> compileCached(Driver& driver, const Source& source, const fs::path& directory) {
  const Capabilities& device = driver.capabilities();
  const std::string text = assemble(source, driver.portFile(), device);
  const std::string options = driver.buildOptions(source.maxRegisters);
  const fs::path file = directory / cacheName({text, options, device.name, device.driver});
  if (!directory.empty()) {
    if (auto program = loadCached(driver, file, options)) return program;
  }
  try {
    auto program = driver.build(text, options);
    tryToStore(directory, [&] {
      const std::string binary = program->binary();
      replaceFile(file, {seal(file, binary), binary});
      dropLeastRecentlyUsed(directory);
    });
    return program;
  } catch (const BuildFailure& failure) {
    const fs::path log = directory / "failed-build.log";
    const bool kept = tryToStore(directory, [&] { replaceFile(log, failure.what()); });
    throw Error(Status::kernelBuild, "the kernels did not compile for {}: {}{}", device.name,
                firstError(failure.what()), kept ? fmt::format(" (the whole output is in {})", log.string()) : "");
  }
}

}  // namespace nightjar
