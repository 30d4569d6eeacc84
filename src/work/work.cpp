#include "work/work.h"

#include <utility>

#include "work/cert_work.h"
#include "work/hunt.h"
#include "work/ll_work.h"
#include "work/pm1_work.h"
#include "work/prp_work.h"
#include "work/tf_work.h"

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

PendingOutcome runTask(const Context& context, const Task& task) {
  if (task.isPm1() || task.needsPm1First()) return runPm1(context, task);
  if (task.kind == Task::Kind::prp) return readyOutcome(runPrp(context, task));
  if (task.kind == Task::Kind::ll) return readyOutcome(runLl(context, task));
  if (task.kind == Task::Kind::cert) return readyOutcome(runCert(context, task));
  if (context.options.command == Options::Command::hunt) return readyOutcome(runTfOfHunt(context, task));
  return readyOutcome(runTf(context, task));
}

}  // namespace nightjar
