#include "work/context.h"

#include <utility>

namespace nightjar {

fs::path Context::folder(u32 exponent, OwlHeader header) const {
  return options.dir / fmt::format("{}{}", header == OwlHeader::ll ? "ll-" : "", exponent);
}

fs::path Context::temporaryFolder(u32 exponent) const {
  return options.tmpDir.empty() ? folder(exponent) : options.dir / options.tmpDir / std::to_string(exponent);
}

std::shared_ptr<CheckpointStore> Context::checkpoints(u32 exponent, std::string extension, OwlHeader header) const {
  return std::make_shared<CheckpointStore>(
      log, CheckpointNames{folder(exponent, header), exponent, std::move(extension), header}, options.checkpointsKept);
}

std::function<std::unique_ptr<Engine>(const Caution&)> Context::engineFor(u32 exponent, Needs needs) const {
  if (options.iterations != 0) needs.operations = std::min(needs.operations, options.iterations);
  return
      [source = &engines, exponent, needs](const Caution& caution) { return source->create(exponent, needs, caution); };
}

Phase Context::powerPhase(u32 exponent, const Power& power, const Caution& caution) const {
  return {
      .exponent = exponent,
      .engine = engineFor(exponent, CheckedPower::needs(power.steps)),
      .job = [&power](Engine* engine,
                      const Snapshot* from) { return std::make_unique<CheckedPower>(*engine, power, from); },
      .caution = caution,
      .firstCheck = 0,
  };
}

std::vector<fs::path> joined(std::vector<fs::path> files, const std::vector<fs::path>& more) {
  files.insert(files.end(), more.begin(), more.end());
  return files;
}

}  // namespace nightjar
