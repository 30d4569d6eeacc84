#include "work/context.h"

#include <utility>

namespace nightjar {

fs::path Context::folder(u32 exponent, Layout layout) const {
  return options.dir / fmt::format("{}{}", layout == Layout::ll ? "ll-" : "", exponent);
}

fs::path Context::temporaryFolder(u32 exponent) const {
  return options.tmpDir.empty() ? folder(exponent) : options.dir / options.tmpDir / std::to_string(exponent);
}

std::shared_ptr<CheckpointStore> Context::checkpoints(u32 exponent, std::string extension, Layout layout) const {
  return openCheckpoints({folder(exponent, layout), exponent, std::move(extension), layout}, options.checkpointsKept);
}

std::function<std::unique_ptr<Engine>(const Caution&)> Context::engineFor(u32 exponent, Needs needs) const {
  if (options.iterations != 0) needs.operations = std::min(needs.operations, options.iterations);
  return
      [source = &engines, exponent, needs](const Caution& caution) { return source->create(exponent, needs, caution); };
}

PendingOutcome readyOutcome(Outcome outcome) {
  std::promise<Outcome> promise;
  promise.set_value(std::move(outcome));
  return promise.get_future();
}

}  // namespace nightjar
