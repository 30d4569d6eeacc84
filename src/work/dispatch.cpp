#include "work/dispatch.h"

#include "work/cert_work.h"
#include "work/hunt.h"
#include "work/ll_work.h"
#include "work/pm1_work.h"
#include "work/prp_work.h"
#include "work/tf_work.h"

namespace nightjar {

PendingOutcome runTask(const Context& context, const Task& task) {
  if (task.isPm1() || task.needsPm1First()) return runPm1(context, task);
  if (task.kind == Task::Kind::prp) return readyOutcome(runPrp(context, task));
  if (task.kind == Task::Kind::ll) return readyOutcome(runLl(context, task));
  if (task.kind == Task::Kind::cert) return readyOutcome(runCert(context, task));
  if (context.options.command == Options::Command::hunt) return readyOutcome(runTfOfHunt(context, task));
  return readyOutcome(runTf(context, task));
}

}  // namespace nightjar
